"""Propose other arguments for a call that raises, from its signatures and what the releases say."""

import difflib
import re
from collections.abc import Iterator

from harness.explain.api import assignments, distinct, identifiers, is_literal, mentions, resembles
from harness.explain.editing import configuration
from harness.explain.editing.changes import Change, InCode
from harness.explain.editing.keys import RenameKey, Respell
from harness.explain.editing.names import library
from harness.explain.editing.rewrites import SetArguments
from harness.explain.moves import Claim, Edit
from harness.explain.propose.evidence import Evidence, Proposal
from harness.explain.propose.sites import Arguments, sites_of
from harness.explain.propose.values import RejectedValues
from harness.explain.raising import Raises

_MOST_OPTIONS = 6


def for_error(evidence: Evidence, symptom: Raises) -> Iterator[Proposal]:
    sort = symptom.breakage.sort
    for site in sites_of(evidence, symptom) if sort not in ("attribute", "import", "key") else ():
        if sort == "positional":
            yield from _Keywords(evidence, symptom, site).named_arguments()
        elif site.name:
            proposer = _Keywords if sort == "keyword" else RejectedValues
            yield from proposer(evidence, symptom, site).proposals()


class _Keywords(Arguments):
    def proposals(self) -> Iterator[Proposal]:
        yield from self._conversions()
        yield from self._renamings(sure=True)
        yield from self._stand_ins()
        yield from self._successors()
        yield from self.dropped(self.site.name)
        yield from self._renamings(sure=False)

    def named_arguments(self) -> Iterator[Proposal]:
        names, now = self.old.parameters, self.new.parameters
        limit = re.search(r"takes (?:from \d+ to )?(\d+) positional", self.broken.message)
        counts_self = self.site.subject[0].isupper() or not self.site.is_imported
        most = int(limit[1]) - counts_self if limit else 3
        for kept in range(min(most, len(names)), -1, -1):
            if names[:kept] == now[:kept]:
                named = SetArguments(self.site.subject, order=(*names,), name_from=kept)
                yield from self.edits(f"naming all but {kept} arguments", named, {})

    def _conversions(self) -> Iterator[Proposal]:
        """A key, its values and its readers change together, as the warning or a recipe says."""
        name, scenario = self.site.name, self.symptom.new.scenario
        told = re.findall(rf"(\w+)=([\d.]+)`* instead of `*{name}=['\"](\w+)", self.broken.quote)
        known = self.evidence.recipes.conversions.get(name)
        other = known.to if known else told[0][0] if told else ""
        values = known.values if known else {w: float(n) for to, n, w in told if to == other}
        if other not in self.new.parameters:
            return
        files = self.evidence.files
        changes: list[Change] = []
        for word, value in values.items():
            changes.append(InCode(Respell(name, word, value, self.site.subject), files))
            changes.append(InCode(Respell(name, word, value, only_keyed=True), files))
        changes += [
            InCode(self.call(rename={name: other}), files),
            InCode(RenameKey(name, other), files),
        ]

        def converted(text: str) -> str:
            for word, value in values.items():
                text = configuration.respell(name, word, value)(text)
            return configuration.rename_key(name, other)(text)

        parts = [changes]
        for path in configuration.files_with_key(scenario, name)[:1]:
            parts += [[each] for each in configuration.one_by_one(scenario, path, name, converted)]
        package = self.evidence.package(self.site.dotted)
        claim = Claim(self.broken.subject, package=package, places=(self.site.place,), drop=(name,))
        words = f"{other} for {name}, with its values"
        yield [Edit(words, part, claim, excused=[other]) for part in parts]

    def _renamings(self, sure: bool) -> Iterator[Proposal]:
        site, new = self.site, self.new
        name = site.name
        free = [other for other in new.parameters if other not in site.passed]
        added = [other for other in free if other not in self.old.parameters]
        hinted = self.evidence.recipes.keywords.get(name, [])
        notes = {
            n: re.findall(r".*(?:[Rr]enamed|\.\. version).*(?:\n.+)*", new.paragraph(n))
            for n in free
        }
        advice = self.broken.advice + " ".join(
            re.findall(r"deprecated::.*(?:\n.+)*", self.old.paragraph(name))
        )
        is_renamed = re.search(r"renamed|instead|replace|in favou?r|Did you mean", advice)
        told = [n for n in hinted if n in free or name not in self.old.parameters]
        told += [
            n for n in free if mentions(" ".join(notes[n]), name) and "enamed" in " ".join(notes[n])
        ]
        told += [n for n in added if resembles(name, n)]
        told += [n for n in free if is_renamed and mentions(advice, n) and self._takes(n)]
        paired = zip(self.old.parameters, new.parameters, strict=False)
        in_its_place = [now for was, now in paired if was == name and now in added]
        told += [n for n in in_its_place if n not in new.defaults]  # it has to be given
        guesses = in_its_place + difflib.get_close_matches(name, free, 2)
        guesses += added if len(added) <= 3 else []
        for other in distinct(told) if sure else distinct(guesses, told):
            fix = {other: site.value} if is_literal(site.value) else {}
            as_data = RenameKey(name, other), configuration.rename_key(name, other)
            direct = self.call(rename={name: other})
            yield from self.edits(f"{other}= for {name}=", direct, fix, [name], as_data, not sure)

    def _takes(self, other: str) -> bool:
        value, accepted = self.site.value, self.new.accepted(other)
        if not is_literal(value):
            return True
        if isinstance(value, str) and self.new.options.get(other):
            return value in accepted
        return value is None or type(value) in self.new.kinds(other) | {int, float} - {bool}

    def _stand_ins(self) -> Iterator[Proposal]:
        """Other parameters that the warning names, with its values or else their own options."""
        site, quote = self.site, self.broken.quote
        others = [n for n in self.new.parameters if n not in site.passed and mentions(quote, n)]
        fixes = [{other: value} for other, value in assignments(quote) if other in others]
        fixes += [{other: option} for other in others for option in self.new.choices(other)]
        if fixes and site.value == self.old.defaults.get(site.name, site.value):
            yield from self.dropped(site.name)  # it only spelled out the default
        for fix in distinct(fixes)[:_MOST_OPTIONS]:
            ((other, value),) = fix.items()
            rewrite = self.call(values=fix, drop=(site.name,))
            words = f"{other}={value!r} for {site.name}"
            yield from self.edits(words, rewrite, fix, [site.name], guessed=True)

    def _successors(self) -> Iterator[Proposal]:
        """Another function, or a method that is named after the argument's value."""
        site, evidence = self.site, self.evidence
        home, _, own = site.dotted.rpartition(".")
        before, after = evidence.apis(home)
        told = [word.rpartition(".")[2] for word in identifiers(self.broken.quote)]
        told += [site.value] if isinstance(site.value, str) else []
        added = [n for n in after.members if n not in before.members and resembles(own, n)]
        for other in distinct((n for n in told + added if n in after.members), [own])[:2]:
            callee = library(f"{home}.{other}") if site.is_imported else f".{other}"
            rewrite = self.call(drop=(site.name,), callee=callee)
            words, is_guess = (
                f"{other} without {site.name}",
                other not in told or other[0].isupper(),
            )
            if is_literal(site.value) and site.value == self.old.defaults.get(site.name):
                continue
            yield from self.edits(words, rewrite, {}, [site.name], guessed=is_guess)
