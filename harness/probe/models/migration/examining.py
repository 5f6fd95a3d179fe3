"""Where the model was saved: choose the checks for each of its parts, and record the answers.

`search` checks choose between ways of rebuilding a part. `proof` checks have other rows, and are
first used on the file that was written.
"""

import contextlib
from typing import Any, Dict, List, NamedTuple, Optional

import numpy as np

from .. import inputs, parts, questions, rows, samples, splits
from ..synthesis import Column, Draw
from . import checks, special
from .checks import Ask, Check

_SEEDS = {"search": 1, "proof": 2}
_LEAVES_IN_SEARCH = 16


class Examined(NamedTuple):
    checks: Dict[str, List[Check]]  # `search` and `proof`
    draws: List[Draw]  # two sets of made-up rows that it accepts, or none
    width: Optional[int]  # the number of columns, if it insists on that
    leaves: int  # how many of its leaves the proof reaches


def examine(model: Any, given: Optional[Any], is_inside: bool, folder: str) -> Examined:
    """`given` is the user's own inputs, of which the search sees every other row."""
    unasked = special.UNASKED_INSIDE.get(type(model).__name__, ()) if is_inside else ()
    asked = [question for question in questions.of(model) if question not in unasked]
    found: Dict[str, List[Optional[Check]]] = {"search": [], "proof": []}
    with questions.asking(model) as ask:
        draws = _accepted_draws(model, ask, asked, folder)
        for (stage, seed), draw in zip(_SEEDS.items(), draws):
            sets = rows.made_up(draw, seed, ask, asked, folder)
            found[stage] += [checks.record(ask, asked, *each, folder) for each in sets.items()]
        if draws and "transform" in asked:
            few = samples.pack(samples.first_rows(draws[1], 8), folder)
            found["proof"].append(
                checks.record(ask, [questions.CONTAINER], "a few rows", few, folder)
            )
        for stage, half in zip(_SEEDS, _halves(given, folder)):
            found[stage].append(checks.record(ask, asked, "your data", half, folder))
        width = _width(ask, asked, draws[0], folder) if draws else None
        leaves = _add_leaves(model, ask, asked, found, draws[0].names if draws else None, folder)
    return Examined(_answered(found), draws, width, leaves)


def examine_member(tree: Any, like: Examined, folder: str) -> Examined:
    """A tree like one that was examined in full needs only its leaves checked."""
    found: Dict[str, List[Optional[Check]]] = {"search": [], "proof": []}
    with questions.asking(tree) as ask:
        leaves = _add_leaves(tree, ask, questions.of(tree), found, like.draws[0].names, folder)
    return like._replace(checks=_answered(found), leaves=leaves)


def _answered(found: Dict[str, List[Optional[Check]]]) -> Dict[str, List[Check]]:
    return {stage: [check for check in each if check] for stage, each in found.items()}


def _accepted_draws(model: Any, ask: Ask, asked: List[str], folder: str) -> List[Draw]:
    """Return the kind of made-up inputs to which the model answers the most questions."""
    best: List[Draw] = []
    most = 0
    with contextlib.suppress(Exception):  # an attribute can mean anything in a class of the user's
        for pair in zip(*(samples.candidates(model, seed) for seed in _SEEDS.values())):
            tried = [samples.pack(samples.first_rows(draw, 32), folder) for draw in pair]
            answered = [checks.record(ask, asked, "", packed, folder) for packed in tried]
            count = min(len(check["answers"]) if check else 0 for check in answered)
            if count > most or not asked:
                best, most = list(pair), count
            if most == len(asked):
                break
    return best


def _halves(packed: Optional[Any], folder: str) -> List[Any]:
    if packed is None:
        return []
    data = inputs.unpack(packed, folder)
    rows = getattr(data, "iloc", data)
    return [inputs.pack(half, folder) for half in (rows[::2], rows[1::2]) if len(half)]


def _width(ask: Ask, asked: List[str], draw: Draw, folder: str) -> Optional[int]:
    if draw.flat:
        return None
    few = samples.first_rows(draw, 8)
    extra = Column(np.ones(len(few.columns[0].values)), "number")
    wider = Draw([*few.columns, extra], few.names and [*few.names, "one more"])
    is_accepted = checks.record(ask, asked[:1], "", samples.pack(wider, folder), folder)
    return None if is_accepted or not asked else len(draw.columns)


def _add_leaves(
    model: Any,
    ask: Ask,
    asked: List[str],
    found: Dict[str, List[Optional[Check]]],
    names: Optional[List[Any]],
    folder: str,
) -> int:
    """The trees of a forest are parts of their own, and are checked as such."""
    trees = None
    if "estimators_" not in parts.state(model):
        with contextlib.suppress(Exception):
            trees = splits.trees_of(model)
    if trees is None:
        return 0
    for stage, most in (("search", _LEAVES_IN_SEARCH), ("proof", None)):
        if stage == "proof" or not found[stage]:
            packed = dict(checks.leaves(trees, most, folder), names=names)
            found[stage].append(checks.record(ask, asked, "a row for each leaf", packed, folder))
    return sum(int((each.left < 0).sum()) for each in trees.splits) if found["proof"][-1] else 0
