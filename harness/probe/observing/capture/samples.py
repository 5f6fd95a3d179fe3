"""A few of the rows that models were fitted on, to ask a saved model about."""

import contextlib
import copy
import sys
from typing import Any, Dict, Iterable, Tuple

from ... import names
from ...encoding import arrays
from ...encoding.leaves import leaves
from ...encoding.values import Opaque

_ROWS = 500
_MOST_SAMPLES = 8
_METHODS = ("predict_proba", "decision_function", "predict", "transform", "score_samples")
_LEARNED = (
    *("coef", "dual_coef_", "cluster_centers_", "components_", "threshold", "theta_", "mean"),
    *("statistics_", "scale_", "idf_"),
)


class Samples:
    """Much of a model is private, and laid out anew by each release. Its answers are not."""

    def __init__(self) -> None:
        self._rows: Dict[Any, Any] = {}  # by class and width, the latest last

    def note(self, model: Any, data: Any) -> None:
        if not (hasattr(data, "shape") or isinstance(data, (list, tuple))):
            return
        key = type(model).__name__, tuple(getattr(data, "shape", ()))[1:]
        with contextlib.suppress(Exception):  # it cannot be sliced
            rows = data.tocsr() if arrays.is_sparse(data) else getattr(data, "iloc", data)
            self._rows.pop(key, None)
            count = data.shape[0] if hasattr(data, "shape") else len(data)
            self._rows[key] = copy.copy(rows[:: -(-count // _ROWS)])  # the data may be sorted
        if len(self._rows) > _MOST_SAMPLES:
            del self._rows[next(iter(self._rows))]

    def answers_of(self, model: Any) -> Iterable[Tuple[str, Any]]:
        """Return the model's answers to the first sample that it takes, its own class's first."""
        import numpy as np

        # Such an encoder takes labels and no rows, and its classes are all that it learned.
        if type(model).__module__ in (
            "sklearn.preprocessing._label",
            "sklearn.preprocessing.label",
        ):
            return [("/answers", "none")]
        latest_first = list(self._rows)[::-1]
        keys = sorted(latest_first, key=lambda key: key[0] != type(model).__name__)
        for key in keys:
            for method in _METHODS:
                with contextlib.suppress(Exception):
                    np.random.seed(0)
                    answers = {
                        f"/answers/{method}": getattr(model, method)(copy.copy(self._rows[key]))
                    }
                    with contextlib.suppress(Exception):  # it has no columns, or checks its rows
                        answers[f"/answers/{names.MADE_UP}"] = getattr(model, method)(
                            _made_up(self._rows[key])
                        )
                    return answers.items()
        return [("/answers", "none" if _shows_its_fit(model) else Opaque.of(model))]


def _made_up(rows: Any) -> Any:
    """Return rows with each column shuffled by itself. They reach what no real row tells apart."""
    import numpy as np

    count, width = rows.shape
    draw = np.random.RandomState(0)
    orders = [draw.permutation(count) for _ in range(min(width, _ROWS))]
    if not arrays.is_pandas(rows):
        return rows[np.array(orders).T[:, np.arange(width) % _ROWS], np.arange(width)]
    columns = [rows.iloc[orders[at % _ROWS], [at]].reset_index(drop=True) for at in range(width)]
    return sys.modules["pandas"].concat(columns, axis=1)


def _shows_its_fit(model: Any) -> bool:
    """Whether the model is scikit-learn's, and keeps what it learned in public attributes."""
    if not type(model).__module__.startswith("sklearn."):
        return False
    cannot_answer = not any(hasattr(model, method) for method in _METHODS)
    parts = [leaf.path.rpartition("/")[2] for leaf in leaves(model)]
    return cannot_answer or any(part.startswith(_LEARNED) for part in parts)
