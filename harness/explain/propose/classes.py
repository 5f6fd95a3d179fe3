"""Propose changes to the user's own model classes, or a wrapper around a model."""

import ast
import functools
import re
from collections.abc import Iterator

from harness.explain.api import distinct, identifiers
from harness.explain.breakage import ATTRIBUTE
from harness.explain.editing.changes import InCode
from harness.explain.editing.code import Span, Statement, last_name
from harness.explain.editing.keys import RenameKey
from harness.explain.editing.names import library
from harness.explain.editing.rewrites import SetArguments, Wrap
from harness.explain.moves import Claim, Edit
from harness.explain.propose.evidence import Evidence, Proposal
from harness.explain.raising import Raises
from harness.explain.symptoms import CallDiffers, RecordedSymptom
from harness.records import Call, Place

_HEADING = re.compile(r"class\s+\w+(\s*(?:\([^()]*\))?)\s*:")
_IS_FITTED = "__sklearn_is_fitted__"
_ABOUT_KIND = re.compile(r"classifier|regressor|tags|_estimator_type|fitted", re.IGNORECASE)


def mixins_first(evidence: Evidence, symptom: RecordedSymptom) -> Iterator[Proposal]:
    """A mixin that comes after `BaseEstimator` is overridden by it."""
    if not _may_be_about_own_class(evidence, symptom):
        return
    edits = []
    for statement in evidence.statements:
        if isinstance(statement.node, ast.ClassDef) and any(_reordered(statement)):
            name = statement.node.name
            mixin = next(filter(_is_mixin, map(last_name, statement.node.bases)))
            says = f"{name} names {mixin} after its other base class, where it has no effect now."
            claim = Claim(mixin, summary=says, places=(statement.place,))
            edits.append(
                Edit(f"{mixin} first in {name}", [InCode(_reordered, [statement.place])], claim)
            )
    if edits:
        yield edits


def _may_be_about_own_class(evidence: Evidence, symptom: RecordedSymptom) -> bool:
    if isinstance(symptom, CallDiffers):
        found = symptom.divergence
        family = found.family([found.outermost(symptom.name).name])
        return any(evidence.is_users(found.olds[name]) for name in family)
    if not isinstance(symptom, Raises):
        return False
    # A model that is taken for the wrong kind may fail anywhere, in words that do not say so.
    found, place = symptom.divergence, symptom.failure.place
    there = (call for call in found.old.calls if found.outermost(call.name).place == place)
    takes_part = symptom.breakage.sort in ("value", "other") and any(map(evidence.is_users, there))
    return takes_part or bool(_ABOUT_KIND.search(symptom.breakage.message))


def missing_bases(evidence: Evidence, symptom: RecordedSymptom) -> Iterator[Proposal]:
    """It used to be enough for a model to have the methods, and to name its kind."""
    if not _may_be_about_own_class(evidence, symptom):
        return
    edits = []
    for statement in evidence.statements:
        if isinstance(node := statement.node, ast.ClassDef) and any(_based(statement)):
            says = f"{node.name} must now inherit what it is from scikit-learn's base classes."
            claim = Claim(node.name, summary=says, places=(statement.place,))
            edits.append(Edit(f"bases for {node.name}", [InCode(_based, [statement.place])], claim))
    if edits:
        yield edits


def _based(statement: Statement) -> Iterator[Span]:
    node, code = statement.node, statement.code
    if not isinstance(node, ast.ClassDef) or node.keywords:
        return
    has_fit = any(isinstance(each, ast.FunctionDef) and each.name == "fit" for each in node.body)
    names = [last_name(base) for base in node.bases]
    bases = [code.source(base) for base in node.bases if last_name(base) != "object"]
    kind = re.search(r"_estimator_type = .(classifier|regressor)", code.source(node))
    wanted = list(bases)
    if kind and (mixin := f"{kind[1].title()}Mixin") not in names:
        wanted.insert(0, library(f"sklearn.base.{mixin}"))
    if all(name == "object" or _is_mixin(name) for name in names):
        wanted.append(library("sklearn.base.BaseEstimator"))
    heading = _HEADING.match(code.text, code.span(node)[0])
    if has_fit and heading and wanted != bases:
        yield *heading.span(1), f"({', '.join(wanted)})"


def _is_mixin(name: str) -> bool:
    return name.endswith("Mixin")


def _reordered(statement: Statement) -> Iterator[Span]:
    bases = getattr(statement.node, "bases", [])
    wanted = sorted(bases, key=lambda base: not _is_mixin(last_name(base)))
    for base, other in zip(bases, wanted, strict=True):
        if base is not other:
            yield statement.code.replace(base, statement.code.source(other))


def marks_of_fitting(evidence: Evidence, symptom: Raises) -> Iterator[Proposal]:
    """A model now counts as fitted only if it says so, or has an attribute such as `mean_`."""
    if symptom.failure.type != "NotFittedError":
        return
    edits = []
    for statement in evidence.statements:
        owner = statement.code.parents[statement.node]
        if isinstance(owner, ast.ClassDef) and any(_marked(statement)):
            says = f"{owner.name} leaves no sign of its fit, so it now counts as never fitted."
            claim = Claim(f"{owner.name}.fit", summary=says, places=(statement.place,))
            change = InCode(_marked, [statement.place])
            edits.append(Edit(f"{_IS_FITTED} in {owner.name}", [change], claim))
    if edits:
        yield edits


def _marked(statement: Statement) -> Iterator[Span]:
    """Add the method below `fit`. It also serves a model that was saved, or is never fitted."""
    node, code = statement.node, statement.code
    if not isinstance(node, ast.FunctionDef) or node.name != "fit":
        return
    outer, inner = (code.indent_at(code.span(each)[0]) for each in (node, node.body[0]))
    has_sign = re.search(r"self\.\w+_\b", code.source(node))
    if outer and inner and not has_sign and _IS_FITTED not in code.source(code.parents[node]):
        end = code.starts[(node.end_lineno or 1) - 1]
        end += len(code.lines[(node.end_lineno or 1) - 1].rstrip("\r\n"))
        lines = "", "", f"{outer}def {_IS_FITTED}(self):", f"{inner}return True"
        yield end, end, code.newline.join(lines)


def stored_arguments(evidence: Evidence, symptom: Raises) -> Iterator[Proposal]:
    """To be cloned, a model must now keep each argument of its constructor under that name."""
    lacking = ATTRIBUTE.search(symptom.breakage.message)
    if lacking is None:
        return
    owner, name = lacking.groups()
    for statement in evidence.statements:
        cls = statement.code.ancestor(statement.node, ast.ClassDef)
        if cls and cls.name == owner and any(_stored(name, statement)):
            says = f"{owner} must now store its argument {name} under that name."
            claim = Claim(f"{owner}.{name}", summary=says, places=(statement.place,))
            change = InCode(functools.partial(_stored, name), [statement.place])
            yield [Edit(f"self.{name} in {owner}", [change], claim)]


def _stored(name: str, statement: Statement) -> Iterator[Span]:
    """Store the argument before the constructor's first statement, which may change it."""
    function = statement.code.parents.get(statement.node)
    if not isinstance(function, ast.FunctionDef) or function.name != "__init__":
        return
    code = function.body[1:] if ast.get_docstring(function) else function.body
    parameters = [each.arg for each in (*function.args.args, *function.args.kwonlyargs)]
    if name in parameters[1:] and code[:1] == [statement.node]:
        yield _before(statement, f"{parameters[0]}.{name} = {name}")


def _before(statement: Statement, text: str) -> Span:
    code = statement.code
    start = code.span(statement.node)[0]
    indent = code.indent_at(start)
    return start, start, text + ("; " if indent is None else code.newline + indent)


def keys_through_wrapper(evidence: Evidence, symptom: Raises) -> Iterator[Proposal]:
    """A grid's key has to reach through a wrapper to the model inside it."""
    broken, model = symptom.breakage, symptom.breakage.call
    if model and broken.sort == "keyword" and "estimator" in model.given:
        key = f"estimator__{broken.name}"
        inward = InCode(RenameKey(broken.name, key), evidence.files)
        yield [Edit(key, [inward], Claim(broken.subject))]


def wrappers_in_error(evidence: Evidence, symptom: Raises) -> Iterator[Proposal]:
    return _wrappers(evidence, symptom, symptom.breakage.message)


def wrappers_in_warning(evidence: Evidence, symptom: Raises) -> Iterator[Proposal]:
    return _wrappers(evidence, symptom, symptom.breakage.quote)


def _wrappers(evidence: Evidence, symptom: Raises, told: str) -> Iterator[Proposal]:
    """Wrap the model in a class that the text names."""
    broken, model = symptom.breakage, symptom.breakage.call
    if model is None or broken.place is None:
        return
    package = model.api[0].partition(".")[0]
    named = [word.rpartition(".")[2] for word in identifiers(told)]
    named = [name for name in named if name[0].isupper() and not name.startswith(model.subject)]
    for name, homes in evidence.homes(named, package).items() if named else ():
        if homes and "estimator" in evidence.api(symptom.new, f"{homes[0]}.{name}").parameters[:1]:
            dropped = (broken.name,) if broken.sort == "keyword" else ()
            wrap = Wrap(model.subject, library(f"{homes[0]}.{name}") + "({})")
            rewrites = SetArguments(model.subject, drop=dropped), wrap
            says = f"{model.subject} now does this only inside {name}."
            bare = {s.place for s in evidence.statements if not any(s.calls(name))}
            alike = [place for place in _sites_alike(symptom, model) if place in bare]
            for places in distinct([(*distinct([broken.place, *alike]),), (broken.place,)]):
                claim = Claim(broken.subject, summary=says, places=places, drop=dropped)
                changes = [InCode(rewrite, places) for rewrite in rewrites]
                yield [Edit(f"{name} around {model.subject}", changes, claim)]


def _sites_alike(symptom: Raises, model: Call) -> Iterator[Place | None]:
    """Yield where the old run built the same class with the same options, for as many classes."""
    found = symptom.divergence

    def kind(call: Call) -> object:
        words = {name: v for name, v in call.in_effect.items() if isinstance(v, str)}
        classes = found.old.values.get(f"{call.name}/classes_")
        return call.subject, call.method, words, isinstance(classes, list) and len(classes)

    if own := found.olds.get(model.name):
        yield from (call.configured_at for call in found.old.calls if kind(call) == kind(own))
