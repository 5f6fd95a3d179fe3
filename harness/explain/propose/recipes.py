"""Propose the recipes that match the statements where a symptom shows."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from harness.explain.api import mentions
from harness.explain.editing.changes import InCode
from harness.explain.editing.code import Statement, last_name
from harness.explain.editing.matching import Match
from harness.explain.editing.patterns import Pattern
from harness.explain.editing.rewrites import SetArguments
from harness.explain.feeding import feeding
from harness.explain.moves import Claim, Edit
from harness.explain.propose.catalogue import Recipe
from harness.explain.propose.evidence import Evidence, Proposal
from harness.explain.raising import Raises
from harness.explain.symptoms import CallDiffers
from harness.explain.tracing import Lead
from harness.records import Place
from harness.text import one_line

_MOST_SINGLES = 4
_MOST_FOR_AN_ERROR = 10  # so that the other proposers get their share of the runs


def for_error(evidence: Evidence, symptom: Raises) -> Iterator[Proposal]:
    recipes = (recipe for recipe in evidence.recipes.recipe if not _comes_last(evidence, recipe))
    return islice(_for_error(evidence, symptom, recipes), _MOST_FOR_AN_ERROR)


def last_resorts(evidence: Evidence, symptom: Raises) -> Iterator[Proposal]:
    """Yield the edits that are worth having only where no plainer one gets past the error."""
    recipes = (recipe for recipe in evidence.recipes.recipe if _comes_last(evidence, recipe))
    return _for_error(evidence, symptom, recipes if evidence.is_porting else ())


def _comes_last(evidence: Evidence, recipe: Recipe) -> bool:
    """A plain patch gets a class only where no plainer edit keeps what the code did."""
    is_plain = evidence.is_porting and not evidence.symptom.lab.is_exact
    return recipe.last_resort or (is_plain and recipe.adds_class)


def _for_error(
    evidence: Evidence, symptom: Raises, recipes: Iterable[Recipe]
) -> Iterator[Proposal]:
    """Edits of the statement that raised come before those of the statements that feed it."""
    broken = symptom.breakage
    told = f"{broken.failure.type}: {broken.message}"
    there, elsewhere = evidence.at(*reversed(symptom.places)), []
    for recipe in (each for each in recipes if each.is_for_error(told, broken.name)):
        matches = [found for each in there if (found := _first(recipe, [each]))]
        if not matches and (recipe.error or broken.sort == "keyword"):
            elsewhere.append(recipe)
        for match in matches:
            yield from ([edit] for edit in _edits(evidence, recipe, match))
    feeders = feeding(evidence.statements, symptom.places) if elsewhere else set()
    earlier = [each for each in reversed(evidence.statements) if each.place in feeders]
    for recipe in elsewhere:
        if recipe.anywhere:
            firsts = [_first(recipe, evidence.statements)]
        else:
            firsts = [found for each in earlier if (found := _first(recipe, [each]))]
        for first in firsts[:_MOST_SINGLES]:
            yield from ([edit] for edit in _edits(evidence, recipe, first))


def for_several_calls(evidence: Evidence, symptom: Raises) -> Iterator[Proposal]:
    """One statement, such as a dict of models, may need another recipe for each of its calls."""
    broken, there = symptom.breakage, evidence.at(symptom.breakage.place)
    passing = [
        k for s in there for call in s.calls() for k in call.keywords if k.arg == broken.name
    ]
    if broken.sort != "keyword" or len(passing) < 2:
        return
    fitting = [
        recipe
        for recipe in evidence.recipes.recipe
        if recipe.names(broken.name) and not (recipe.guess or recipe.silent or recipe.last_resort)
        if _first(recipe, there)
    ]
    places = (there[0].place,)
    package = evidence.package(broken.call.module if broken.call else "")
    claim = Claim(broken.subject, package=package, places=places, drop=(broken.name,))
    rest = InCode(SetArguments("", drop=(broken.name,)), places)
    for rank in range(max((len(recipe.patterns) for recipe in fitting), default=0)):
        own = [c for r in fitting for c in changes(r, r.patterns[: rank + 1][-1], there)]
        yield [Edit(f"a successor of each {broken.name}", [*own, rest], claim)]


def for_call(evidence: Evidence, symptom: CallDiffers) -> Iterator[Proposal]:
    call, there = symptom.call, evidence.at(*symptom.places)
    for recipe in _for_result(evidence, f"{call.subject}.{call.method}()"):
        if evidence.is_porting or not recipe.last_resort:
            found = _first(recipe, [*there, *(evidence.statements if recipe.anywhere else ())])
            yield from ([edit] for edit in _edits(evidence, recipe, found))


def for_lead(evidence: Evidence, lead: Lead) -> Iterator[Edit]:
    for recipe in _for_result(evidence, lead.maker):
        if not recipe.last_resort:
            where = [lead.statement, *(evidence.statements if recipe.anywhere else ())]
            yield from _edits(evidence, recipe, _first(recipe, where))


def _for_result(evidence: Evidence, maker: str) -> Iterator[Recipe]:
    installed = evidence.symptom.old.environment.packages
    for recipe in (each for each in evidence.recipes.recipe if each.is_for_result(maker)):
        if recipe.may_concern(installed.get(evidence.package(recipe.package))):
            yield recipe


def for_names(evidence: Evidence, gone: Sequence[str]) -> list[InCode]:
    """Return the rewrites, wherever the code uses them, of names that no longer import."""
    found = []
    for recipe in evidence.recipes.recipe:
        if any(mentions(recipe.find, name) for name in gone) and not recipe.silent:
            found += changes(recipe, recipe.patterns[0], evidence.statements)
    return found


def _first(recipe: Recipe, statements: Iterable[Statement]) -> Match | None:
    matches = (match for each in statements for match in recipe.patterns[0].matches(each))
    return next(matches, None)


def changes(recipe: Recipe, pattern: Pattern, statements: Sequence[Statement]) -> list[InCode]:
    """Return what rewrites these statements. Each class that `_f` matches needs its own helper."""
    matches = [match for each in statements for match in pattern.matches(each)]
    places, helper = {match.statement.place for match in matches}, recipe.helper(pattern)
    if not mentions(helper, "_f"):
        return [InCode(pattern, places, pattern.fill(helper, match)) for match in matches[:1]]
    return [
        InCode(_narrowed(pattern, "_f", match), places, pattern.fill(helper, match))
        for match in {match.text("_f"): match for match in matches}.values()
    ]


def _narrowed(pattern: Pattern, variable: str, match: Match) -> Pattern:
    """Return the pattern for those matches only in which the variable is what it is in this one."""
    part = match.parts[variable]
    text = part if isinstance(part, str) else ast.unparse(part)
    return replace(pattern, where={**pattern.where, variable: re.escape(text)})


def forms(
    recipe: Recipe, found: Match, statements: Sequence[Statement]
) -> Iterator[tuple[Pattern, list[Statement]]]:
    """Yield each `put` for all the statements that may be alike, and then for this one alone."""
    own, wide = found.statement, recipe.patterns
    if recipe.together:
        wide = [_narrowed(pattern, recipe.together, found) for pattern in wide]
    if recipe.together or not recipe.local:
        others = [s for s in statements if s.place != own.place and any(wide[0].matches(s))]
        yield from ((pattern, [own, *others]) for pattern in wide if others)
    yield from ((pattern, [own]) for pattern in recipe.patterns)
    count = len(list(recipe.patterns[0].matches(own)))
    for index in range(min(count, _MOST_SINGLES) if recipe.each and count > 1 else 0):
        yield replace(recipe.patterns[0], only=index), [own]


def _editable(evidence: Evidence, recipe: Recipe) -> list[Statement]:
    """Return the statements that the recipe fits. Only a run can vouch for a mere lookalike."""
    fitting = [each for each in evidence.statements if any(recipe.patterns[0].matches(each))]
    if len(fitting) > 1 and recipe.may_fit_anything and (recipe.together or not recipe.local):
        return [each for each in fitting if evidence.old_trace.has_reached(each.place)]
    return fitting


def _edits(evidence: Evidence, recipe: Recipe, found: Match | None) -> Iterator[Edit]:
    if found is None:
        return
    for pattern, scope in forms(recipe, found, _editable(evidence, recipe)):
        spans = list(pattern(found.statement))
        if not spans:
            continue
        shapes = (ast.parse(text) for text in (pattern.find, pattern.put))
        keywords = [n.arg for s in shapes for n in ast.walk(s) if isinstance(n, ast.keyword)]
        yield Edit(
            one_line(re.sub("[\ue000\ue001]", "", spans[0][2]), 100),
            changes(recipe, pattern, scope),
            _claim(evidence, recipe, pattern, found, [each.place for each in scope]),
            guessed=recipe.guess,
            is_neutral=not recipe.translates,
            excused=list(filter(None, keywords)),
            requires=recipe.requires,
        )


def _claim(
    evidence: Evidence, recipe: Recipe, pattern: Pattern, found: Match, places: Sequence[Place]
) -> Claim:
    """The parameters to pass and to drop are read off the two sides of the pattern."""
    node = (
        getattr(found.node, "value", found.node) if isinstance(found.node, ast.stmt) else found.node
    )
    named = node.func if isinstance(node, ast.Call) else node
    subject = found.statement.names.dotted(named).rpartition(".")[2] or last_name(named)
    before, after = (_keywords(text) for text in (pattern.find, pattern.put))
    fix = {
        name: value.value
        for name, value in after.items()
        if isinstance(value, ast.Constant) and ast.dump(value) != ast.dump(before.get(name, node))
    }
    drop = tuple(name for name in before if name not in after)
    parameters = ", ".join(drop or (fix if recipe.kind == "default" else ()))
    return Claim(
        recipe.subject.replace("_f", subject) or ".".join(filter(None, [subject, parameters])),
        recipe.kind,
        evidence.package(recipe.package),
        f"{recipe.says} {recipe.caveat}".strip(),
        tuple(places),
        fix or (None if recipe.kind != "api" else {}),
        drop,
    )


def _keywords(text: str) -> dict[str, ast.expr]:
    keywords = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.keyword))
    return {node.arg: node.value for node in keywords if node.arg}
