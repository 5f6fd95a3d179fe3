"""Propose converting an operand of what raised: a release often stops taking one type of value."""

import ast
import re
from collections.abc import Iterator

from harness.explain.api import distinct
from harness.explain.editing.changes import InCode
from harness.explain.editing.code import Statement, last_name
from harness.explain.feeding import changed_in_place
from harness.explain.moves import Claim, Edit
from harness.explain.propose.adapters import Adapter
from harness.explain.propose.evidence import Evidence, Proposal
from harness.explain.raising import Raises
from harness.explain.tracing import AFTER, TracedValue, operands_of

_MOST_CONVERSIONS = 10
_ADVISED_FUNCTION = re.compile(r"\b(?:np|numpy)\.(as\w+|array|ravel|atleast_\w+)\b")
_ADVISED_METHOD = re.compile(r"\.((?:to\w+|ravel|astype|reshape)\([^()]*\))")
_UNORDERED = ("set", "frozenset", "dict", "dict_keys", "dict_values", "dict_items", "Index")
_LAZY = ("generator", "map", "zip", "filter", "range")
_BY_TYPE = {
    **{name: ["list({})"] for name in (*_UNORDERED, *_LAZY)},
    "matrix": ["numpy.asarray({})"],
    "list": ["numpy.asarray({})", "tuple({})"],
    "tuple": ["list({})"],
    "float": ["int({})"],
    "float64": ["int({})"],
    "int": ["float({})", "bool({})"],
    "int64": ["int({})"],
    "bool": ["int({})"],
    "str": ["io.StringIO({})"],
    "ndarray": ["{}.tolist()"],
    "Series": ["{}.values"],
    "DataFrame": ["{}.values"],
}
_WRITTEN_OUT = {ast.List: "list", ast.Tuple: "tuple", ast.Set: "set", ast.Dict: "dict"}
_WRITTEN_OUT |= {ast.GeneratorExp: "generator", ast.SetComp: "set"}
# The words of an error that speak for a conversion, by a word of the conversion.
_HINTS = {
    "select_dtypes": "convert|numeric|dtype|operand",
    "rename": "names",
    "item": "scalar|0-dim|sequence",
    "ravel": "1-?d|dimension|shape",
    "int": "integer",
    "float": "dtype|cast|boolean|type",
    "list": "list|sequence",
    "tuple": "tuple|indices",
    "asarray": "array",
    "values": "index|names",
    "StringIO": "file",
    "toarray": "sparse|dense",
    "copy": "read-only",
}


def conversions(evidence: Evidence, symptom: Raises) -> Iterator[Proposal]:
    """Yield those that the error advises first, then those that its words hint at."""
    broken = symptom.breakage
    if not symptom.failure.place:
        return
    if broken.failure.type == "AssertionError":
        return  # converting what a check compares would only weaken the check
    advised = [f"numpy.{name}({{}})" for name in _ADVISED_FUNCTION.findall(broken.message)]
    advised += [f"{{}}.{method}" for method in _ADVISED_METHOD.findall(broken.message)]
    found: list[tuple[Statement, list[ast.expr], str]] = []
    for statement in evidence.at(symptom.failure.place)[-1:]:
        sharing: dict[str, list[ast.expr]] = {}
        for operand, templates in _operands(evidence, symptom, statement):
            for template in distinct([*(advised if templates else ()), *templates]):
                found.append((statement, [operand], template))
                sharing.setdefault(template, []).append(operand)
        found += [(statement, nodes, each) for each, nodes in sharing.items() if len(nodes) > 1]
        found += _at_the_source(evidence, symptom, statement)
    found.sort(key=lambda each: (each[2] not in advised, not _is_hinted(each[2], broken.advice)))
    subject = broken.call.subject if broken.call else ""
    for statement, nodes, template in found[:_MOST_CONVERSIONS]:
        adapter = Adapter.around(nodes, template)
        claim = Claim(
            subject or adapter.words, package=evidence.raiser(symptom), places=(statement.place,)
        )
        edit = Edit(
            adapter.words, [InCode(adapter, [statement.place])], claim, is_from_wording=True
        )
        if not _raises_otherwise(evidence, symptom, edit):
            yield [edit]


def _raises_otherwise(evidence: Evidence, symptom: Raises, edit: Edit) -> bool:
    """A wrong type makes the same expression raise in other words, which is no progress."""
    trial, spot = edit.apply(symptom.lab, symptom.new), symptom.operation
    failure = symptom.added_failure(trial) if trial else None
    if trial is None or failure is None or failure.place != symptom.failure.place:
        return False
    return spot is None or symptom.trace(trial).count(spot) <= evidence.trace.count(spot)


def _is_hinted(template: str, advice: str) -> bool:
    hints = (_HINTS[word] for word in re.findall(r"\w+", template) if word in _HINTS)
    return any(re.search(hint, advice, re.IGNORECASE) for hint in hints)


def _operands(
    evidence: Evidence, symptom: Raises, statement: Statement
) -> Iterator[tuple[ast.expr, list[str]]]:
    """Yield each operand with its conversions. Where no expression raised, the statement did."""
    failed = evidence.failed_node or statement.node
    if isinstance(failed, ast.Assign) and isinstance(failed.targets[0], ast.Tuple):
        count = len(failed.targets[0].elts)
        yield failed.value, [f"{{}}[:{count}]", f"tuple({{}}.values())[:{count}]"]
    for operand in operands_of(failed):
        sight = _sight(evidence, operand)
        if sight is None or sight.callee:
            continue
        is_indexed = getattr(statement.code.parents[operand], "value", None) is operand and (
            isinstance(statement.code.parents[operand], ast.Subscript)
        )
        if is_indexed and sight.columns:
            yield operand, ["{}.iloc", "{}.loc", "{}.values"]
        elif symptom.breakage.sort not in ("attribute", "key") or sight.size == 1:
            spot = evidence.trace.spot_of(operand)
            old = evidence.old_trace.last(spot) if spot and "str" in sight.dtypes else None
            yield operand, list(_templates(sight, old))


def _sight(evidence: Evidence, node: ast.expr) -> TracedValue | None:
    if isinstance(node, ast.Constant):
        return TracedValue(type(node.value).__name__) if isinstance(node.value, float) else None
    if type(node) in _WRITTEN_OUT:
        return TracedValue(_WRITTEN_OUT[type(node)])
    spot = evidence.trace.spot_of(node)
    return evidence.trace.last(spot) if spot else None


def _templates(sight: TracedValue, old: TracedValue | None) -> Iterator[str]:
    kinds = {re.sub(r"\d.*", "", dtype) for dtype in sight.dtypes}
    shape = sight.shape or ()
    if sight.type.startswith("scipy.sparse"):
        yield from ("{}.toarray()", "{}.tocsr()")
        return
    if sight.type_name == "DataFrame":
        if kinds - {"int", "uint", "float", "bool"}:
            numbers = "['number', 'bool']" if "bool" in kinds else "'number'"
            yield f"{{}}.select_dtypes({numbers})"
        if len({name.startswith("'") for name, _ in sight.columns}) > 1:
            yield "{}.rename(columns=str)"
    if shape and set(shape) == {1}:
        yield "{}.item()"
    elif len(shape) == 2 and 1 in shape:
        yield "numpy.ravel({})"
    elif sight.type_name == "tuple" and sight.size == 1:
        yield "{}[0]"
    yield from _BY_TYPE.get(sight.type_name, ())
    if shape:
        yield "{}.astype(int)" if kinds == {"float"} else "{}.astype(float)"
    if shape and kinds & {"object", "bool"}:
        yield "{}.astype(int)"
    # Text was held as objects once. Whether that is what changed shows on the old side.
    if shape and "str" in kinds and old is not None and "object" in old.dtypes:
        yield "{}.astype(object)"


def _at_the_source(
    evidence: Evidence, symptom: Raises, statement: Statement
) -> Iterator[tuple[Statement, list[ast.expr], str]]:
    """What a statement changes in place has to be converted where it is made.

    It gets the type that the statement left it with on the old side, or is copied if read-only.
    """
    changed = None if evidence.failed_node else changed_in_place(statement.node)
    if changed is None:
        return
    templates = ["{}.copy()"] if "read-only" in symptom.breakage.message else []
    left = evidence.old_trace.first((statement.place, AFTER))
    if left is not None and len(left.dtypes) == 1:
        templates.append(f"{{}}.astype('{left.dtypes[0]}')")
    for source in reversed(evidence.statements[: evidence.statements.index(statement)]):
        node = source.node
        if isinstance(node, ast.Assign) and last_name(node.targets[0]) == changed.id:
            yield from ((source, [node.value], template) for template in templates)
            return
