"""The splits of a model's decision trees, in one form for all libraries, and rows to follow."""

import json
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional, Tuple

import numpy as np

from .parts import booster_of, state

_CHUNK_CELLS = 1 << 22
_WIDEST_DENSE = 1000

Level = Tuple[Any, Any, Any]  # rows, columns and values, for one step up from the leaves


class Splits(NamedTuple):
    """One tree, with an entry for each node. A value up to the threshold goes left."""

    feature: Any
    threshold: Any
    left: Any  # negative at a leaf
    right: Any


class Trees(NamedTuple):
    splits: List[Splits]
    width: int
    dtype: str  # in which the model compares a value with a threshold


def trees_of(model: Any, most: Optional[int] = None) -> Optional[Trees]:
    """Return the trees that see the model's own columns, or None if it has none."""
    own = state(model)
    if "_predictors" in own and own.get("_preprocessor") is None:
        nodes = [each.nodes for stage in own["_predictors"][:most] for each in stage]
        width = own.get("n_features_in_") or own["n_features_"]
        return Trees([_of_histograms(each) for each in nodes], width, "float64")
    booster = booster_of(model)
    if hasattr(booster, "dump_model") and hasattr(booster, "num_feature"):
        return _of_lightgbm(booster, most)
    if hasattr(booster, "get_dump"):
        return _of_xgboost(booster, most)
    members = own.get("estimators_")
    members = members.ravel() if isinstance(members, np.ndarray) else members or []
    holders = [own, *(state(member) for member in members[:most])]
    trees = [holder["tree_"] for holder in holders if hasattr(holder.get("tree_"), "threshold")]
    if not trees:
        return None
    width = own.get("n_features_in_") or own.get("n_features_") or trees[0].n_features
    if any(tree.n_features != width for tree in trees):
        return None
    splits = [Splits(t.feature, t.threshold, t.children_left, t.children_right) for t in trees]
    return Trees(splits, int(width), "float32")


def categories_of(model: Any) -> Dict[int, List[Any]]:
    """Return the columns that a booster takes as pandas categories, each with some of those."""
    booster = booster_of(model)
    if getattr(booster, "pandas_categorical", None):
        dumped = booster.dump_model(1)
        described = dumped.get("feature_infos", {})
        names = enumerate(dumped["feature_names"])
        columns = [at for at, name in names if described.get(name, {}).get("values")]
        return dict(zip(columns, booster.pandas_categorical))
    kinds = getattr(booster, "feature_types", None) or ()
    return {at: list("abcdefgh") for at, kind in enumerate(kinds) if kind == "c"}


def rows_to_leaves(trees: Trees, most: Optional[int] = None) -> Iterator[Any]:
    """Yield tables with a row for each leaf, or for `most` of each tree.

    A row's values are the nearest to the thresholds on its way, so that any shift of one shows.
    """
    is_dense = trees.width <= _WIDEST_DENSE or trees.dtype == "float64"
    size = max(1, _CHUNK_CELLS // (trees.width if is_dense else _WIDEST_DENSE))
    for splits in trees.splits:
        leaves = np.flatnonzero(splits.left < 0)
        leaves = leaves[:: -(-len(leaves) // most)] if most else leaves
        parents, values = _ways_up(splits, trees.dtype)
        for start in range(0, len(leaves), size):
            nodes = leaves[start : start + size]
            levels, shape = _climb(splits, parents, values, nodes), (len(nodes), trees.width)
            # Of several splits on one column, the deepest lies within all the others, and counts.
            yield _dense(levels, shape) if is_dense else _sparse(levels, shape)


def _dense(levels: List[Level], shape: Tuple[int, int]) -> Any:
    table = np.zeros(shape, dtype=levels[0][2].dtype)
    for rows, columns, cells in reversed(levels):
        table[rows, columns] = cells
    return table


def _sparse(levels: List[Level], shape: Tuple[int, int]) -> Any:
    from scipy.sparse import csr_matrix

    rows, columns, cells = (np.concatenate(part) for part in zip(*levels))
    first = np.unique(rows * shape[1] + columns, return_index=True)[1]
    return csr_matrix((cells[first], (rows[first], columns[first])), shape=shape)


def _ways_up(splits: Splits, dtype: str) -> Tuple[Any, Any]:
    """Return for each node its parent, and the value that leads from there to it."""
    inner = np.flatnonzero(splits.left >= 0)
    threshold = splits.threshold[inner]
    is_by_gap = np.abs(threshold) >= 1e300  # such a split tells missing values from all others
    threshold = np.where(is_by_gap, 0, threshold)
    below = threshold.astype(dtype)
    infinity = np.array(np.inf, dtype=dtype)
    below = np.where(below > threshold, np.nextafter(below, -infinity), below)
    parents, values = np.full(len(splits.left), -1), np.zeros(len(splits.left), dtype=dtype)
    parents[splits.left[inner]] = parents[splits.right[inner]] = inner
    values[splits.left[inner]] = below
    values[splits.right[inner]] = np.where(is_by_gap, np.nan, np.nextafter(below, infinity))
    return parents, values


def _climb(splits: Splits, parents: Any, values: Any, nodes: Any) -> List[Level]:
    rows = np.arange(len(nodes))
    found = []
    while len(nodes):
        has_parent = parents[nodes] >= 0
        rows, nodes = rows[has_parent], nodes[has_parent]
        found.append((rows, splits.feature[parents[nodes]], values[nodes]))
        nodes = parents[nodes]
    return found


def _of_histograms(nodes: Any) -> Splits:
    threshold = nodes["num_threshold" if "num_threshold" in nodes.dtype.names else "threshold"]
    left = np.where(nodes["is_leaf"], -1, nodes["left"].astype(int))
    return Splits(nodes["feature_idx"].astype(int), threshold, left, nodes["right"].astype(int))


def _of_lightgbm(booster: Any, most: Optional[int]) -> Trees:
    def split(node: Dict[str, Any]) -> Any:
        if "split_feature" not in node:
            return None
        threshold = float(str(node["threshold"]).partition("||")[0])  # or a list of categories
        return node["split_feature"], threshold, node["left_child"], node["right_child"]

    roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"][:most]]
    return Trees([_flattened(root, split) for root in roots], booster.num_feature(), "float64")


def _of_xgboost(booster: Any, most: Optional[int]) -> Trees:
    names = booster.feature_names
    if names:
        width = len(names)
    else:
        learner = json.loads(booster.save_config())["learner"]
        width = int(learner["learner_model_param"]["num_feature"])
    positions = {name: at for at, name in enumerate(names or ())}

    def split(node: Dict[str, Any]) -> Any:
        if "children" not in node:
            return None
        limit = node.get("split_condition")
        limit = np.float32(limit if isinstance(limit, (int, float)) else 0.5)
        children = {child["nodeid"]: child for child in node["children"]}
        # XGBoost sends a value left only if it is less than the threshold.
        threshold = float(np.nextafter(limit, np.float32(-np.inf)))
        column = positions[node["split"]] if names else int(str(node["split"]).lstrip("f"))
        return column, threshold, children[node["yes"]], children[node["no"]]

    roots = [json.loads(text) for text in booster.get_dump(dump_format="json")[:most]]
    return Trees([_flattened(root, split) for root in roots], width, "float32")


def _flattened(root: Dict[str, Any], split: Callable[[Dict[str, Any]], Any]) -> Splits:
    nodes, entries = [root], []
    for node in nodes:
        found = split(node)
        if found is None:
            entries.append((0, 0.0, -1, -1))
        else:
            entries.append((found[0], found[1], len(nodes), len(nodes) + 1))
            nodes.extend(found[2:])
    return Splits(*map(np.array, zip(*entries)))
