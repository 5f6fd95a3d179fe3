"""What the two columns that a classifier was fitted on are called, for a picture's axes."""

from typing import Any, List, Optional, Tuple

_MOST_KEPT = 6
_MOST_CELLS = 100000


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
