"""Linear models, kernel machines and projections."""

import copy
import functools
from typing import TYPE_CHECKING, Any, Dict, List, Set

import numpy as np

if TYPE_CHECKING:
    from ..stored import Old


def penalty(old: "Old", values: Dict[str, Any]) -> Set[str]:
    """Logistic regression's `penalty` is now said with `l1_ratio` and `C`."""
    if "penalty" in values or "penalty" not in old or old["penalty"] == "deprecated":
        return set()
    ratio = {"l1": 1.0, "elasticnet": None}.get(old["penalty"], 0.0)
    if ratio is not None and "l1_ratios" in values:
        values["l1_ratios"] = (ratio,)
    elif ratio is not None:
        values["l1_ratio"] = ratio
    if old["penalty"] in (None, "none"):
        values["C"] = np.inf
    return {"penalty"}


def one_against_rest(old: "Old", plain: Any) -> Any:
    """SGDClassifier still turns one score for each class into probabilities the old way."""
    from sklearn.linear_model import SGDClassifier

    made = SGDClassifier(loss="log_loss")
    given = {name: old[name] for name in made.get_params() if name in old.state}
    if given.get("penalty") == "none":
        given["penalty"] = None
    # Where LogisticRegression leaves these two open, SGDClassifier needs its own defaults.
    is_open = {"penalty": given.get("penalty") == "deprecated", "l1_ratio": not old.get("l1_ratio")}
    made.set_params(**{name: value for name, value in given.items() if not is_open.get(name)})
    settings = {*plain.get_params(), *made.get_params()}
    vars(made).update({name: v for name, v in vars(plain).items() if name not in settings})
    old.remark(
        "set each class against the rest, which it no longer can. It became an "
        'SGDClassifier(loss="log_loss") with the same coefficients, which would fit differently'
    )
    return made


def factor_penalty(old: "Old", values: Dict[str, Any]) -> Set[str]:
    """NMF's `alpha` became two, of which that for the answers is multiplied by the width."""
    if "alpha" in values or not isinstance(old.get("alpha"), (int, float)) or not old["alpha"]:
        return set()
    penalised = old.get("regularization", "both")
    if "components_" in old and penalised in ("both", "transformation", "deprecated"):
        values["alpha_W"] = old["alpha"] / old["components_"].shape[1]
    return set()


def dictionary(old: "Old", values: Dict[str, Any]) -> Set[str]:
    if "dictionary" not in old:
        values["dictionary"] = old["components_"]
    return set()


def complete_svm(old: "Old", new: Any) -> None:
    new._effective_probability = bool(old["probability"]) and old["probability"] != "deprecated"
    if "probA_" in old.state:
        new._probA, new._probB = old["probA_"], old["probB_"]
    if "n_support_" in old.state:
        new._n_support = old["n_support_"]
        if "ClassifierMixin" not in old.lineage:  # there it was never filled in
            new._n_support = np.full(2, new.support_vectors_.shape[0], dtype="int32")


def complete_relevance(old: "Old", new: Any) -> None:
    if "X_offset_" not in old:
        new.X_offset_, new.X_scale_ = np.zeros_like(new.coef_), np.ones_like(new.coef_)


def uncentred_spread(old: "Old", plain: Any) -> Any:
    """Later releases always centre a row for its standard deviation, and never scale it."""
    made = copy.copy(plain)
    made.X_offset_ = np.zeros_like(plain.X_offset_)
    if old.get("_normalize", old.get("normalize")) is True:
        scale = plain.X_scale_
        scale = scale[plain.lambda_ < plain.threshold_lambda] if np.ndim(plain.lambda_) else scale
        made.X_offset_, made.sigma_ = plain.X_offset_, plain.sigma_ / np.outer(scale, scale)
        return made
    old.remark("has zeros for `X_offset_`, so that `return_std` stays as it was")
    return made


def complete_process(old: "Old", new: Any) -> None:
    if "_y_train_std" not in old:  # `normalize_y` only centred
        new._y_train_std = np.ones_like(new._y_train_mean)


def complete_centroids(old: "Old", new: Any) -> None:
    if "class_prior_" not in old:
        new.class_prior_ = np.full(len(new.classes_), 1 / len(new.classes_))


def complete_kernel(old: "Old", new: Any) -> None:
    if "gamma_" not in old:
        new.gamma_ = 1 / new.X_fit_.shape[1] if new.gamma is None else new.gamma


def complete_link(old: "Old", new: Any) -> None:
    new._base_loss = new._get_loss()


def _projection(is_transposed: bool, is_scaled: bool, old: "Old", plain: Any) -> Any:
    """Partial least squares transposed its coefficients, and later scaled them too."""
    made = copy.copy(plain)
    weights = old["_coef_" if "_coef_" in old else "coef_"]
    weights = weights.T if is_transposed else weights
    made.coef_ = weights / made._x_std if is_scaled else weights
    made.intercept_ = made._y_mean
    vars(made).setdefault("_predict_1d", False)
    return made


PROJECTIONS: List[Any] = [
    functools.partial(_projection, is_transposed, is_scaled)
    for is_transposed in (False, True)
    for is_scaled in (True, False)
]
