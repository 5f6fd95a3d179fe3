"""Sets of made-up inputs for one model: the usual rows, and variations that take rarer paths."""

from typing import Any, Callable, Dict, Iterator, List, Optional, Tuple

import numpy as np

from . import inputs, parts, synthesis
from .inputs import Packed
from .numbers import ROWS
from .synthesis import Column, Draw

USUAL = "made-up rows"
GAPS = "rows with missing values"
SPARSE = "sparse rows"

_MOST_CELLS = 1 << 24
_VARIED_ROWS = 64
_MOST_TRIED_COLUMNS = 200
_NUMBERS = ("number", "guess")
_ODD_TEXT = "The CAFÉ's naïve e-mail, and 42 x\tothers!\n"
# Some models take only positive numbers, or only counts, without saying so.
_RESTRICTIONS: Tuple[Callable[[Any], Any], ...] = (
    np.asarray,
    np.abs,
    lambda values: np.abs(np.nan_to_num(values)).round() % 2,
)


def describe(model: Any, folder: str) -> Dict[str, Any]:
    """Say what the model takes, and give inputs to try on it, the most telling first."""
    found: Dict[str, Any] = {"synthetic": []}
    draw = synthesis.draw_for(model, np.random.RandomState(0))
    if draw is not None:
        kinds = [_kind_in_a_file(column) for column in draw.columns]
        found.update(names=draw.names, kinds=kinds, flat=draw.flat)
    for candidate in candidates(model, 0):
        packed = pack(candidate, folder)
        if packed not in found["synthetic"]:
            found["synthetic"].append(packed)
    return found


def candidates(model: Any, seed: int) -> Iterator[Draw]:
    """Yield inputs that the model may accept. Another seed gives other rows, in the same order."""
    random = np.random.RandomState(seed)
    own = synthesis.draw_for(model, random)
    draws = [] if own is None else [own]
    if own is None and not is_custom(model):
        draws = synthesis.guesses(model, random)
    for draw in draws:
        draw = first_rows(draw, max(8, min(ROWS, _MOST_CELLS // max(len(draw.columns), 1))))
        for restrict in _RESTRICTIONS:
            yield _changed(draw, _NUMBERS, lambda column, how=restrict: how(column.values)) or draw


def is_custom(model: Any) -> bool:
    """Whether it holds a class or function that is not scikit-learn's, and may take anything."""
    return any(
        not type(step).__module__.startswith("sklearn.")
        or parts.state(step).get("func") is not None
        for _, step in parts.steps(model)
    )


def variations(
    draw: Draw, seed: int, folder: str, accepts: Callable[[Packed], bool]
) -> Dict[str, Packed]:
    """Return inputs by what is special about them. The model is free to reject any of them."""
    from scipy.sparse import csr_matrix

    random = np.random.RandomState(seed)
    few = first_rows(draw, _VARIED_ROWS)

    def far(column: Column) -> Any:
        middle = np.median(np.nan_to_num(column.values))
        return middle + (column.values - middle) * random.choice([1, 4], len(column.values))

    def some(column: Column, value: Any) -> Any:
        values = column.values.astype(float if column.values.dtype.kind in "biuf" else object)
        values[random.rand(len(values)) < 0.2] = value
        return values

    def unseen(column: Column) -> Any:
        return some(column, 9973 if column.values.dtype.kind in "biuf" else "never seen")

    def where_accepted(kinds: Tuple[str, ...], change: Callable[..., Any]) -> Optional[Draw]:
        """A model often takes gaps or new categories in some columns only."""
        everywhere = _changed(few, kinds, change)
        if everywhere is None or len(few.columns) > _MOST_TRIED_COLUMNS:
            return everywhere
        if accepts(pack(everywhere, folder)):
            return everywhere
        columns = list(few.columns)
        for at, changed in enumerate(everywhere.columns):
            tried = [*columns[:at], changed, *columns[at + 1 :]]
            if changed.kind in kinds and accepts(pack(few._replace(columns=tried), folder)):
                columns = tried
        is_any = any(new is not old for new, old in zip(columns, few.columns))
        return few._replace(columns=columns) if is_any else None

    def familiar(column: Column) -> Any:
        """Such rows are often equally near to several others, as real ones would be."""
        return (
            random.choice(column.known, len(column.values)) if len(column.known) else column.values
        )

    def untidy(column: Column) -> Any:
        texts = [text.title() + " " + _ODD_TEXT + text for text in column.values[1:]]
        return np.array(["", *texts], dtype=object)

    knows_values = any(len(column.known) for column in draw.columns)
    of_known_values = _changed(draw, ("number",), familiar) if knows_values else None
    draws = {
        "outlying rows": _changed(few, _NUMBERS, far),
        GAPS: where_accepted((*_NUMBERS, "category"), lambda c: some(c, np.nan)),
        "rows with zeros": _changed(few, _NUMBERS, lambda column: some(column, 0)),
        "rows of values that it was fitted on": of_known_values,
        "unknown categories": where_accepted(("category",), unseen),
        "untidy texts": _changed(few, ("text",), untidy),
        "every category and term": _with_everything(draw),
    }
    found = {name: pack(varied, folder) for name, varied in draws.items() if varied is not None}
    if found.get("rows with zeros", {}).get("form") == "array" and not draw.flat:
        table = inputs.unpack(found["rows with zeros"], folder)
        found[SPARSE] = inputs.pack(csr_matrix(table), folder) or {}
    return found


def first_rows(draw: Draw, count: int) -> Draw:
    return draw._replace(columns=[c._replace(values=c.values[:count]) for c in draw.columns])


def pack(draw: Draw, folder: str) -> Any:
    columns = [column.values for column in draw.columns]
    if draw.flat:
        return inputs.pack(columns[0], folder)
    if draw.names is None and all(column.dtype.kind in "biuf" for column in columns):
        return inputs.pack(np.column_stack(columns), folder)
    named = zip(draw.names or range(len(columns)), columns)
    packed = [inputs.pack_column(name, column, folder) for name, column in named]
    for each, column in zip(packed, draw.columns):
        each["category"] = column.is_coded
    return {"form": "frame" if draw.names else "objects", "columns": packed}


def _kind_in_a_file(column: Column) -> str:
    is_words = column.kind == "category" and any(isinstance(v, str) for v in column.values)
    return "text" if is_words else column.kind


def _changed(draw: Draw, kinds: Tuple[str, ...], change: Callable[..., Any]) -> Optional[Draw]:
    """Return the draw with its columns of these kinds changed, or None if it has none."""
    if not any(column.kind in kinds for column in draw.columns):
        return None
    columns = [c._replace(values=change(c)) if c.kind in kinds else c for c in draw.columns]
    return draw._replace(columns=columns)


def _with_everything(draw: Draw) -> Optional[Draw]:
    if not any(len(column.known) for column in draw.columns if column.kind != "number"):
        return None
    count = max([ROWS, *(len(c.known) for c in draw.columns if c.kind == "category")])
    columns: List[Column] = []
    for column in draw.columns:
        values = column.values
        if len(column.known) and column.kind == "text":
            texts = [" ".join(map(str, column.known[at::count])) for at in range(count)]
            values = np.array(texts, dtype=object)
        elif len(column.known) and column.kind == "category":
            values = np.asarray(column.known)
        columns.append(column._replace(values=values[np.arange(count) % len(values)]))
    return draw._replace(columns=columns)
