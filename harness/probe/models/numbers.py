"""Draw rows of numbers from what one fitted estimator remembers of its training data."""

from typing import Any, List, Optional

import numpy as np

from ..encoding import arrays
from .parts import is_search_tree, state
from .splits import trees_of

ROWS = 256
_MOST_TREES = 64
_WIDEST_GUESS = 10000
_NO_LIMIT = 1e30  # a threshold that only missing values pass
_EXAMPLES = (
    *("support_vectors_", "_fit_X", "X_fit_", "X_train_", "X_", "cluster_centers_", "centroids_"),
    *("subcluster_centers_", "theta_", "means_", "quantiles_"),
)
_CENTRES = (
    ("mean_", "scale_"),
    ("center_", "scale_"),
    ("_x_mean", "_x_std"),
    ("x_mean_", "x_std_"),
    ("location_", ""),
)
_WIDTHS = ("n_features_in_", "n_features_", "n_input_features_", "_n_features")
_ONE_FOR_EACH_FEATURE = (
    *("coef_", "components_", "feature_log_prob_", "statistics_", "scores_", "variances_"),
    *("lambdas_", "idf_", "_fit_X", "theta_"),
)


def informed(model: Any, random: Any) -> Optional[Any]:
    """Return rows like those it was fitted on, or None if it keeps no trace of them."""
    if is_search_tree(model):
        return _from_examples({"_fit_X": np.asarray(model.data)}, random)
    if hasattr(model, "get_borders") and not model.get_cat_feature_indices():  # CatBoost
        borders = model.get_borders()
        return _near(
            [np.array(borders.get(at, ())) for at in range(len(model.feature_names_))], random
        )
    rows = _from_trees(model, random)
    for source in (_from_ranges, _from_examples, _from_moments):
        if rows is None:
            rows = source(state(model), random)
    return rows


def uninformed(model: Any, random: Any) -> Optional[Any]:
    """Return rows of the right width, at sizes that neither vanish nor saturate a linear model."""
    count = width(model)
    if count is None:
        return None
    rows = random.normal(size=(ROWS, count)) * 10 ** random.uniform(-1, 1, size=(ROWS, 1))
    weights = _matrix(state(model).get("coef_"))
    if weights is not None and weights.shape[-1] == count:
        sizes = np.abs(weights).reshape(-1, count).max(axis=0)
        if sizes.any():
            rows[::2] /= np.maximum(sizes, sizes.max() / 100)
    return rows


def width(model: Any) -> Optional[int]:
    own = state(model)
    if "ranking_" in own:  # its `n_features_` counts only those that it keeps
        return len(own["ranking_"])
    for name in _WIDTHS:
        if isinstance(own.get(name), (int, np.integer)):
            return int(own[name])
    for name in _ONE_FOR_EACH_FEATURE:
        if getattr(own.get(name), "shape", ()):
            return int(own[name].shape[-1])
    if "coefs_" in own:
        return int(own["coefs_"][0].shape[0])
    first = first_part(model)
    return None if first is None else width(first)


def first_part(model: Any) -> Any:
    """Return the part that sees the model's own columns, where later ones see more or fewer."""
    own = state(model)
    members = own.get("estimators_") if "estimators_features_" not in own else None
    if isinstance(members, list) and members:
        return members[0]
    return own.get("initial_imputer_", own.get("nbrs_"))


def fitted_values(model: Any) -> Any:
    """Return values of the training data, where the model keeps some and ties with them matter."""
    own = state(model)
    return _matrix(own.get("_fit_X", own.get("quantiles_")), ROWS)


def possible_widths(model: Any) -> List[int]:
    """Return the sizes of the model's arrays, and one more in case it takes any width."""
    shapes = [value.shape for value in state(model).values() if isinstance(value, np.ndarray)]
    sizes = [int(size) for shape in shapes for size in shape if 0 < size <= _WIDEST_GUESS]
    return list(dict.fromkeys([*sizes[:6], 4]))


def _matrix(value: Any, most_rows: Optional[int] = None) -> Optional[Any]:
    if not getattr(value, "shape", ()) or not all(value.shape):
        return None
    if most_rows and len(value.shape) == 2:
        value = value[:: max(1, value.shape[0] // most_rows)]
    array = value.toarray() if arrays.is_sparse(value) else np.asarray(value)
    return array.astype(float) if array.dtype.kind in "biuf" else None


def _from_trees(model: Any, random: Any) -> Optional[Any]:
    """Each row is led down a random path of one tree, and lies near thresholds elsewhere."""
    trees = trees_of(model, _MOST_TREES)
    if trees is None:
        return None
    splits = trees.splits
    features = np.concatenate([np.where(s.left < 0, -1, s.feature)[:5000] for s in splits])
    thresholds = np.concatenate([s.threshold[:5000] for s in splits])
    pools = [thresholds[features == feature] for feature in range(trees.width)]
    rows = _near(pools, random)
    for number, row in enumerate(rows):
        feature, threshold, left, right = splits[number % len(splits)]
        bounds: Any = {}
        node = 0
        while left[node] >= 0 and abs(threshold[node]) < _NO_LIMIT:
            goes_left = random.rand() < 0.5
            bounds.setdefault(feature[node], [None, None])[int(goes_left)] = threshold[node]
            node = left[node] if goes_left else right[node]
        for at, (low, high) in bounds.items():
            if (low is not None and row[at] <= low) or (high is not None and row[at] > high):
                step = _spread(pools[at]) / 4
                low = high - step if low is None else low
                high = low + step if high is None else high
                row[at] = low + (high - low) * random.uniform(0.2, 0.8)
    return rows


def _from_ranges(own: Any, random: Any) -> Optional[Any]:
    edges = own.get("bin_edges_", state(own.get("_bin_mapper")).get("bin_thresholds_"))
    if edges is not None:
        rows = _near(list(edges), random)
        if "bin_edges_" in own:  # real values often lie on an edge, or a rounding error below it
            for column, each in zip(rows.T, edges):
                chosen = random.choice(
                    np.nan_to_num(each[1:-1]) if len(each) > 2 else [0], ROWS // 4
                )
                column[::4] = chosen - np.abs(chosen) * random.choice([0, 1e-9, 1e-6], ROWS // 4)
        return rows
    if "bsplines_" in own:
        ends = [(spline.t[spline.k], spline.t[-spline.k - 1]) for spline in own["bsplines_"]]
        low, high = np.array(ends).T
    elif "data_min_" in own:
        low, high = own["data_min_"], own["data_max_"]
    elif "max_abs_" in own:
        low, high = -own["max_abs_"], own["max_abs_"]
    else:
        return None
    # A little past the ends, where clipping shows.
    return low + (high - low) * random.uniform(-0.05, 1.05, size=(ROWS, len(low)))


def _from_examples(own: Any, random: Any) -> Optional[Any]:
    for name in _EXAMPLES:
        examples = _matrix(own.get(name), ROWS)
        if examples is not None and examples.ndim == 2:
            first, second = (examples[random.randint(len(examples), size=ROWS)] for _ in range(2))
            mixed = first + (second - first) * random.rand(ROWS, 1)
            # The noise keeps rows off the exact ties that rounding would break either way.
            return mixed + 0.2 * examples.std(axis=0) * random.normal(size=mixed.shape)
    return None


def _from_moments(own: Any, random: Any) -> Optional[Any]:
    for centre_name, scale_name in _CENTRES:
        centre, scale = _matrix(own.get(centre_name)), _matrix(own.get(scale_name))
        if centre is None and scale is not None:
            centre = 0 * scale
        if centre is not None and centre.ndim == 1:
            scale = np.maximum(np.abs(centre), 1) / 3 if scale is None else scale
            return centre + scale * random.normal(size=(ROWS, len(centre)))
    return None


def _near(pools: List[Any], random: Any) -> Any:
    columns = []
    for pool in pools:
        pool = pool[np.abs(pool) < _NO_LIMIT]
        pool = pool if len(pool) else np.zeros(1)
        columns.append(random.choice(pool, ROWS) + random.normal(size=ROWS) * _spread(pool) / 4)
    return np.column_stack(columns)


def _spread(pool: Any) -> float:
    pool = pool[np.abs(pool) < _NO_LIMIT]
    return float((pool.std() or abs(pool[0])) if len(pool) else 0) or 1.0
