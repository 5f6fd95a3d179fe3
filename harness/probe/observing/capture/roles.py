"""What kind of result a value is. The role decides how it is compared and how much it matters."""

from typing import Any

from ...kinds import has_classes

_DIAGNOSTICS = ("/n_iter_", "/t_", "/n_steps_", "/dual_gap_", "/iter_offset_")
_BY_METHOD = {
    "score": "score",
    "split": "split",
    "transform": "transformed",
    "fit_transform": "transformed",
    "inverse_transform": "transformed",
    "fit_resample": "transformed",
}
_BY_PACKAGE = {
    "metrics": "score",
    "model_selection": "score",
    "cross_validation": "score",
    "datasets": "data",
    "cluster": "clusters",
}
_SPLITTING = ("train_test_split", "shuffle", "resample")


def of_method(model: Any, method: str, output: Any) -> str:
    if method in ("predict", "fit_predict"):
        if _clusters(model):
            return "clusters"
        # Outlier detectors have no classes, but their output is labels too.
        is_labels = getattr(getattr(output, "dtype", None), "kind", "") in ("i", "U", "O", "b")
        is_labels = is_labels or has_classes(model)
        return "labels" if is_labels else "predicted"
    return _BY_METHOD.get(method, "predicted")


def of_function(name: str, module: str) -> str:
    if name in _SPLITTING:
        return "split"
    if name == "cross_val_predict":
        return "predicted"
    if module.endswith(".pairwise"):
        return "transformed"
    return _BY_PACKAGE.get([*module.split("."), ""][1], "transformed")


def of_attribute(path: str) -> str:
    if path.endswith(_DIAGNOSTICS):
        return "diagnostic"
    if path.endswith("/labels_"):
        return "clusters"
    is_score = path.endswith(("/best_score_", "/oob_score_", "/mean_test_score"))
    return "score" if is_score else "fitted"


def _clusters(model: Any) -> bool:
    steps = getattr(model, "__dict__", {}).get("steps")
    if isinstance(steps, list) and steps:
        return _clusters(steps[-1][1])
    return any(base.__name__ in ("ClusterMixin", "BaseMixture") for base in type(model).__mro__)
