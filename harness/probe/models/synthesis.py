"""Make inputs for a model from what it knows: its columns, categories, words and statistics."""

from typing import Any, Dict, List, NamedTuple, Optional

import numpy as np

from . import numbers, parts, splits
from .numbers import ROWS
from .parts import state

_WORDS = "the model gives one answer to every question that it was asked before".split()  # noqa: SIM905


class Column(NamedTuple):
    values: Any
    # "number" and "category" are known from the fit, "text" is free, and "guess" is none of them.
    kind: str
    known: Any = ()  # the categories, terms or numbers of the training data, as far as it has them
    is_coded: bool = False  # it must have the pandas type "category"


class Draw(NamedTuple):
    columns: List[Column]
    names: Optional[List[Any]] = None
    flat: bool = False  # it takes a list of texts, dicts or labels, not a table

    @property
    def is_labels(self) -> bool:
        return self.flat and self.columns[0].kind == "category"

    @property
    def is_guess(self) -> bool:
        return all(column.kind == "guess" for column in self.columns)


def draw_for(model: Any, random: Any) -> Optional[Draw]:
    """Return columns like those that the model was fitted on, or None if it gives no hint."""
    own = state(model)
    if "transformers_" in own:
        return _of_columns(model, random)
    if isinstance(own.get("steps"), list):
        draw = _of_pipeline([step for _, step in own["steps"] if parts.is_estimator(step)], random)
    elif "transformers_" in state(own.get("_preprocessor")):  # gradient boosting with categories
        draw = _of_columns(own["_preprocessor"], random)
    else:
        draw = _of_symbols(model, random) or _of_numbers(model, random)
    names = _names(model)
    if draw is not None and names and len(names) == len(draw.columns):
        return draw._replace(names=names)
    return draw


def guesses(model: Any, random: Any) -> List[Draw]:
    """Return inputs of every usual kind, for a model of a library that gives no hint."""
    tables = [random.normal(size=(width, ROWS)) for width in numbers.possible_widths(model)]
    words = [random.choice(_WORDS, 4).tolist() for _ in range(ROWS)]
    return [
        *(Draw([Column(values, "guess") for values in table]) for table in tables),
        _flat([{word: random.normal() for word in row} for row in words], "record"),
        _flat(words, "record"),
        _flat(random.rand(4, 12, 12), "record"),  # images
    ]


def _names(model: Any) -> Optional[List[Any]]:
    own = state(model)
    for attribute in parts.COLUMN_NAMES:
        if own.get(attribute) is not None:
            return list(np.asarray(own[attribute], dtype=object).tolist())
    booster = parts.booster_of(model)
    names = booster.feature_name() if hasattr(booster, "feature_name") else None
    names = names or getattr(booster, "feature_names", None)
    if hasattr(model, "get_borders"):  # CatBoost
        names = model.feature_names_
    # These libraries make up names for the columns of an array.
    if names and names[-1] not in (f"{start}{len(names) - 1}" for start in ("f", "Column_", "")):
        return list(names)
    return None


def _of_numbers(model: Any, random: Any) -> Optional[Draw]:
    rows = numbers.informed(model, random)
    if rows is not None:
        kept = numbers.fitted_values(model)
        known = [()] * rows.shape[1] if kept is None else kept.T
        columns = [Column(values, "number", each) for values, each in zip(rows.T, known)]
        for at, categories in splits.categories_of(model).items():
            columns[at] = Column(_each(categories, random), "category", categories, is_coded=True)
        return Draw(columns)
    count, first = numbers.width(model), numbers.first_part(model)
    if count is None and first is not None:
        return draw_for(first, random)
    inner = [draw_for(part, random) for _, part in parts.children(model)[:8]]
    fitting = [draw for draw in inner if draw and count in (None, len(draw.columns))]
    if fitting:
        # A narrower part, or one that takes labels, is fed the target or some of the columns.
        return min(fitting, key=lambda d: (-len(d.columns), d.is_labels, d.is_guess))
    rows = numbers.uninformed(model, random)
    if rows is None:
        return None
    return _with_gaps(model, Draw([Column(values, "guess") for values in rows.T]), random)


def _of_symbols(model: Any, random: Any) -> Optional[Draw]:
    own = state(model)
    if hasattr(model, "build_analyzer"):
        terms = sorted(own.get("vocabulary_") or own.get("vocabulary") or _WORDS)
        # Few terms for each text, with repeats, so that counts and weights both matter.
        picks = (random.choice(random.randint(len(terms), size=8), 1 + n % 20) for n in range(ROWS))
        texts = [" ".join(str(terms[at]) for at in pick) for pick in picks]
        return Draw([Column(_objects(texts), "text", terms)], flat=True)
    if "feature_names_" in own and "separator" in own:
        pairs = [str(name).partition(own["separator"]) for name in own["feature_names_"]]
        picks = (random.randint(len(pairs), size=min(len(pairs), 20)) for _ in range(ROWS))
        rows = [{pairs[i][0]: pairs[i][2] or random.normal() for i in pick} for pick in picks]
        return _flat(rows, "record")
    if "X_min_" in own:
        return _flat(random.uniform(own["X_min_"], own["X_max_"], ROWS), "number")
    if "classes_" in own and hasattr(model, "transform") and _takes_only_labels(model):
        labels = _each(own["classes_"], random)
        if "_cached_dict" in own or "MultiLabel" in type(model).__name__:
            return _flat([sorted({a, b}) for a, b in zip(labels, labels[::-1])], "record")
        return _flat(labels, "category")
    categories = own.get("categories_", own.get("_categories_"))
    if categories is None and isinstance(own.get("categorical_features"), str):
        categories = [np.arange(count) for count in own.get("n_values_", ())] or None  # to 0.19
    if categories is None and "category_count_" in own:
        categories = [np.arange(counts.shape[1]) for counts in own["category_count_"]]
    if isinstance(categories, list):
        return Draw([Column(_each(known, random), "category", known) for known in categories])
    return None


def _takes_only_labels(model: Any) -> bool:
    """A vote or a stack has classes and transforms too, but it takes what its members take."""
    if hasattr(type(model), "predict") or "categories_" in state(model):
        return False
    return not parts.children(model)


def _flat(items: Any, kind: str) -> Draw:
    return Draw([Column(_objects(items) if isinstance(items, list) else items, kind)], flat=True)


def _objects(items: List[Any]) -> Any:
    values = np.empty(len(items), dtype=object)
    for at, item in enumerate(items):
        values[at] = item
    return values


def _each(known: Any, random: Any) -> Any:
    return np.asarray(known)[random.permutation(max(ROWS, len(known)))[:ROWS] % len(known)]


def _of_pipeline(steps: List[Any], random: Any) -> Optional[Draw]:
    """A first step that knows little, such as an imputer, borrows from the steps after it."""
    if not steps:
        return None
    first = draw_for(steps[0], random)
    if first is not None and not first.is_guess:
        return first
    rest = _of_pipeline(steps[1:], random)
    if first is None or rest is None or len(rest.columns) != len(first.columns):
        return first or rest
    return _with_gaps(steps[0], rest._replace(names=first.names or rest.names), random)


def _with_gaps(model: Any, draw: Draw, random: Any) -> Draw:
    """An imputer does nothing unless some values are missing."""
    own = state(model)
    missing = own.get("missing_values", 0)
    if not (missing == "NaN" or (isinstance(missing, float) and np.isnan(missing))):
        return draw
    columns = []
    fillers = own.get("statistics_", ())
    for at, column in enumerate(draw.columns):
        values, kind = column.values, column.kind
        if kind == "guess" and len(fillers) > at and isinstance(fillers[at], str):
            values, kind = np.full(ROWS, fillers[at], dtype=object), "category"
        values = values.astype(float if values.dtype.kind in "biuf" else object)
        values[random.rand(ROWS) < 0.05] = np.nan
        columns.append(column._replace(values=values, kind=kind))
    return draw._replace(columns=columns)


def _of_columns(model: Any, random: Any) -> Optional[Draw]:
    own, names = state(model), _names(model)
    count = len(names) if names else own.get("n_features_in_", own.get("_n_features"))
    found: Dict[Any, Column] = {}
    for _, step, selection in own["transformers_"]:
        if isinstance(step, str) and step == "drop":
            continue
        keys = selected(selection, names, count)
        draw = draw_for(step, random) if keys else None
        for at, key in enumerate(keys):
            if draw is not None and len(draw.columns) == len(keys):
                column = draw.columns[at]
            else:
                column = Column(random.normal(size=ROWS), "guess")
            if key not in found or found[key].kind == "guess" or column.kind == "category":
                found[key] = column
    if names is None and any(isinstance(key, str) for key in found):
        names = [key for key in found if isinstance(key, str)]
    order = names or range(count or max(found, default=-1) + 1)
    return Draw([found.get(key, Column(np.zeros(ROWS), "unused")) for key in order], names)


def selected(selection: Any, names: Optional[List[Any]], count: Optional[int]) -> List[Any]:
    """Return the names of the selected columns, or their positions where they have none."""
    every = names or list(range(count or 0))
    if isinstance(selection, slice):
        start, stop = selection.start, selection.stop
        start = every.index(start) if isinstance(start, str) else start
        stop = every.index(stop) + 1 if isinstance(stop, str) else stop
        return every[start : stop : selection.step]
    keys = [] if callable(selection) else np.atleast_1d(np.asarray(selection)).tolist()
    if keys and isinstance(keys[0], bool):
        keys = [at for at, is_chosen in enumerate(keys) if is_chosen]
    return [key if isinstance(key, str) or not every else every[key] for key in keys]
