"""The sets of made-up rows that a model is asked about, by `model`, `check` and `--migrate`."""

import contextlib
from typing import Any, Callable, Dict, List

import numpy as np

from . import inputs, parts, questions, samples
from .inputs import Packed
from .synthesis import Draw

Ask = Callable[[str, Any], Any]


def made_up(draw: Draw, seed: int, ask: Ask, asked: List[str], folder: str) -> Dict[str, Packed]:
    """Return the usual rows and their variations, each under its title."""
    first = main_questions(asked)[:1]

    def accepts(packed: Packed) -> bool:
        return bool(_answers(ask, first, packed, folder))

    usual = {samples.USUAL: samples.pack(draw, folder)}
    return {**usual, **samples.variations(draw, seed, folder, accepts)}


def to_compare(model: Any, ask: Ask, asked: List[str], folder: str) -> Dict[str, Packed]:
    """Return the sets that another release has to answer alike. It may refuse sparse rows."""
    sets: Dict[str, Packed] = {}
    with contextlib.suppress(Exception):  # an attribute can mean anything in a class of the user's
        for draw in samples.candidates(model, 0):
            if _answers(ask, asked, samples.pack(draw, folder), folder):
                sets = made_up(draw, 0, ask, asked, folder)
                break
    sets.pop(samples.SPARSE, None)
    if samples.GAPS in sets:
        sets[samples.GAPS] = _without_passing_gaps(ask, asked, sets[samples.GAPS], folder)
    return {title: packed for title, packed in sets.items() if packed}


def main_questions(asked: List[str]) -> List[str]:
    """Return those that a service would ask. The rest look inside the model."""
    usual = [name for name in asked if name in parts.METHODS or questions.is_users_own(name)]
    return usual or [name for name in asked if not questions.is_attribute(name)]


def _without_passing_gaps(ask: Ask, asked: List[str], packed: Packed, folder: str) -> Any:
    """Leave out the rows whose gap only passed through to the answer: it may now be refused."""
    data = inputs.unpack(packed, folder)
    is_kept = np.ones(len(data), dtype=bool)
    for answer in _answers(ask, asked, packed, folder):
        if answer.dtype.kind == "f" and answer.shape[:1] == is_kept.shape:
            is_kept &= ~np.isnan(answer.reshape(len(answer), -1)).any(axis=1)
    if is_kept.all():
        return packed
    if isinstance(data, list):
        data = np.array(data, dtype=object)
    return inputs.pack(data[is_kept], folder) if is_kept.any() else None


def _answers(ask: Ask, asked: List[str], packed: Packed, folder: str) -> List[Any]:
    found = []
    for question in asked:
        with contextlib.suppress(Exception):
            found.append(ask(question, inputs.unpack(packed, folder)))
    return found
