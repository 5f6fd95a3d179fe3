"""Decision regions of two-feature classifiers, for the report to draw."""

import contextlib
from typing import Any, Dict, List, Optional, Sequence, Tuple

_MOST_MODELS = 6
_MOST_POINTS = 200
_STEPS = 48
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_MOST_KEPT = 6
_MOST_CELLS = 100000


class TwoFeatureModels:
    def __init__(self) -> None:
        self._models: Dict[int, Dict[str, Any]] = {}
        self.features = FeatureNames()

    def note(self, call: str, method: str, model: Any, args: Sequence[Any]) -> None:
        """Keep a few of the rows that the user's code fits or tests `model` on."""
        import numpy as np

        if method == "fit":
            self._models.pop(id(model), None)
        if not args or getattr(args[0], "shape", ())[1:] != (2,):
            return
        rows = np.asarray(args[0])
        if rows.dtype.kind not in "fiu":
            return
        step = -(-len(rows) // _MOST_POINTS)
        labels = np.asarray(args[1]).ravel()[::step].tolist() if len(args) > 1 else None
        points = (rows[::step].astype(float), labels)
        columns = getattr(args[0], "columns", None)
        if method in ("fit", "fit_transform") and hasattr(model, "transform"):
            self.features.note_input(points[0], columns)
        if method == "fit" and labels and len(self._models) < _MOST_MODELS:
            classes = getattr(model, "classes_", None)  # an old tree for regression has None there
            if classes is not None and 2 <= len(classes) <= len(_DIGITS):
                entry = {"call": call, "model": model, "train": points, "columns": columns}
                self._models[id(model)] = entry
        elif id(model) in self._models:
            entry = self._models[id(model)]
            is_first_prediction = method == "predict" and "test" not in entry
            if method == "score" or (is_first_prediction and not _is_mesh(rows)):
                entry["test"] = points

    def draw(self) -> List[Dict[str, Any]]:
        """Called after the scenario has ended, so that these predictions cannot affect it."""
        regions = []
        for entry in self._models.values():
            # A picture is no result, so one that cannot be drawn is no gap in the run.
            with contextlib.suppress(Exception):
                features = self.features.of(entry["train"][0], entry["columns"])
                regions.append(dict(_region(**entry), features=features))
        return regions


def _is_mesh(rows: Any) -> bool:
    """Return whether the rows are a grid, which the user's code predicts on to draw a picture."""
    import numpy as np

    sizes = [len(np.unique(column)) for column in rows.T]
    return min(sizes) > 5 and sizes[0] * sizes[1] == len(rows)


def _region(call: str, model: Any, train: Any, columns: Any, test: Any = None) -> Dict[str, Any]:
    import numpy as np

    classes = np.asarray(model.classes_).tolist()
    low, high = np.nanmin(train[0], axis=0), np.nanmax(train[0], axis=0)
    margin = 0.2 * (high - low) + (high == low)
    low, high = np.round(low - margin, 6), np.round(high + margin, 6)
    centres = (np.arange(_STEPS) + 0.5) / _STEPS
    xs, ys = (low[axis] + centres * (high - low)[axis] for axis in (0, 1))
    grid: Any = np.column_stack([np.tile(xs, _STEPS), np.repeat(ys, _STEPS)])
    if columns is not None:
        import pandas

        grid = pandas.DataFrame(grid, columns=columns)
    cells = "".join(_DIGITS[classes.index(label)] for label in model.predict(grid).tolist())

    def points(rows: Any, labels: Any) -> List[List[Any]]:
        return [
            [float(f"{x:.4g}"), float(f"{y:.4g}"), classes.index(label) if label in classes else -1]
            for (x, y), label in zip(rows.tolist(), labels or [None] * len(rows))
            if np.isfinite(x + y)
        ]

    last_step = getattr(model, "steps", [(None, model)])[-1][1]
    return {
        "call": call,
        "subject": type(last_step).__name__,
        "classes": [str(label) for label in classes],
        "bounds": [float(low[0]), float(high[0]), float(low[1]), float(high[1])],
        "rows": [cells[start : start + _STEPS] for start in range(0, len(cells), _STEPS)],
        "train": points(*train),
        "test": points(*test) if test else [],
    }


class FeatureNames:
    """An array has no names, but its rows may come from a table or a data set that has."""

    def __init__(self) -> None:
        self._data_sets: List[Tuple[Any, List[str]]] = []
        self._inputs: List[Tuple[Any, Any]] = []

    def note_data_set(self, bunch: Any) -> None:
        data, names = bunch.get("data"), bunch.get("feature_names")
        is_array = type(data).__name__ == "ndarray" and data.ndim == 2 and data.dtype.kind in "fiu"
        is_named = is_array and names is not None and len(names) == data.shape[1]
        if is_named and data.size <= _MOST_CELLS and len(self._data_sets) < _MOST_KEPT:
            self._data_sets.append((data, [str(name) for name in names]))

    def note_input(self, rows: Any, columns: Any) -> None:
        """Keep what a transformer was fitted on, since a scaler's output loses the names."""
        self._inputs = [*self._inputs[1 - _MOST_KEPT :], (rows, columns)]

    def of(self, rows: Any, columns: Any) -> List[str]:
        """Return the two names, or none unless they are certain."""
        names = self._given(rows, columns)
        for earlier, earlier_columns in self._inputs:
            if not names and _is_scaled(rows, earlier):
                names = [name + ", scaled" for name in self._given(earlier, earlier_columns)]
        return names

    def _given(self, rows: Any, columns: Optional[Any]) -> List[str]:
        if columns is not None and all(isinstance(name, str) for name in columns):
            return list(columns)
        wanted = set(map(tuple, rows.tolist()))
        found = set()
        for data, names in self._data_sets:
            cells = data.T.tolist()
            firsts, seconds = (
                [at for at, column in enumerate(cells) if own.issubset(column)]
                for own in map(set, rows.T.tolist())
            )
            for first in firsts[:_MOST_KEPT]:
                for second in seconds[:_MOST_KEPT]:
                    if wanted.issubset(zip(cells[first], cells[second])):
                        found.add((names[first], names[second]))
            if len(firsts) > _MOST_KEPT or len(seconds) > _MOST_KEPT:
                return []
        return list(found.pop()) if len(found) == 1 else []


def _is_scaled(rows: Any, earlier: Any) -> bool:
    """Return whether each column is that of `earlier`, shifted and stretched."""
    import numpy as np

    if rows.shape != earlier.shape or len(rows) < 3:
        return False
    with np.errstate(all="ignore"):
        first, second = ((each - each.mean(axis=0)) / each.std(axis=0) for each in (rows, earlier))
        return bool(np.allclose(first, second, atol=1e-4))
