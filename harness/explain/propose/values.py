"""Propose another type or spelling for a value that a call no longer takes."""

import re
from collections.abc import Iterator
from itertools import islice

from harness.explain.api import distinct, identifiers, is_literal, literals, mentions, resembles
from harness.explain.editing import configuration
from harness.explain.editing.changes import InCode
from harness.explain.editing.keys import ConvertKey, Respell
from harness.explain.editing.names import with_libraries
from harness.explain.editing.rewrites import Convert
from harness.explain.moves import Edit
from harness.explain.propose.evidence import Proposal, from_wording
from harness.explain.propose.sites import Arguments

_TYPES = {
    "'tuple'": "tuple({})",
    "'list'": "list({})",
    "'numpy.ndarray'|an array-like": "numpy.asarray({})",
    r"\ban int\b|'int'|\binteger\b": "int({})",
    r"\ba float\b|'float'": "float({})",
    "'bool'": "bool({})",
}
_MOST_OPTIONS = 6


class RejectedValues(Arguments):
    def proposals(self) -> Iterator[Proposal]:
        yield from self._retypings()
        yield from self._respellings()
        # The parameter still exists, so its other uses may be sound, and this one may be needed.
        for name in (name for name in self.site.passed if mentions(self.broken.message, name)):
            yield from map(from_wording, self.dropped(name, is_local=True))

    def _retypings(self) -> Iterator[Proposal]:
        """The value is of a type that used to be let through, and the error names the right one."""
        site, wanted = self.site, re.split(r"\bGot\b", self.broken.message)[0]
        if isinstance(site.value, str) and is_literal(site.value) and not site.value[:1].isdigit():
            return
        for words, template in _TYPES.items():
            if re.search(words, wanted) and site.value is not None:
                order, written = (*self.new.parameters,), with_libraries(template)
                rewrite = Convert(site.subject, site.name, written, order)
                label = f"{site.name}={template.replace('{}', '…')}"
                yield from islice(self.edits(label, rewrite, {}, is_local=True), 1)
                for form in (f"[{written.replace('{}', 'value')} for value in {{}}]", written):
                    change = InCode(ConvertKey(site.name, form), self.evidence.files)
                    yield [Edit(label, [change], self.claim({}))]

    def _respellings(self) -> Iterator[Proposal]:
        site, old, new = self.site, self.old, self.new
        name, value = site.name, site.value
        if (
            not is_literal(value)
            or isinstance(value, list)
            or mentions(self.broken.message, "wrap")
        ):
            return
        accepted = new.accepted(name)
        sure = [*self.evidence.recipes.values.get(f"{name}={value}", [])]
        if name in new.defaults and repr(value) == repr(old.defaults.get(name)):
            sure.insert(0, new.defaults[name])  # a default that was renamed stays the default
        said = [v for v in literals(self.broken.quote) if v != name and v not in new.parameters]
        said += [w for w in identifiers(self.broken.quote) if isinstance(value, str) and value in w]
        told = [v for v in said if not accepted or v in accepted or not isinstance(v, str)]
        options = [
            *accepted,
            *(v for v in literals(self.broken.message) if v not in new.parameters),
        ]
        if isinstance(value, str):
            alike = [v for v in told + options if isinstance(v, str) and resembles(value, v)]
            sure += distinct(alike, [value])[:1]
        sure = [
            v for v in sure if not (isinstance(v, str) and new.options.get(name)) or v in accepted
        ]
        likeliest = distinct([*sure, *told, *options], [value])[:_MOST_OPTIONS]
        words = [v for v in accepted if isinstance(v, str) and isinstance(value, str)]
        for option in distinct([*likeliest, *words], [value]):
            direct = Respell(name, value, option, site.subject, (*new.parameters,))
            as_data = Respell(name, value, option), configuration.respell(name, value, option)
            is_guess = repr(option) not in map(repr, sure)
            yield from self.edits(
                f"{name}={option!r}", direct, {name: option}, (), as_data, is_guess
            )
