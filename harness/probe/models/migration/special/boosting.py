"""Gradient boosting, AdaBoost, XGBoost and LightGBM."""

import copy
import pickle
from typing import TYPE_CHECKING, Any, List

import numpy as np

from ... import allowed, parts

if TYPE_CHECKING:
    from ..stored import Old

_MOST_VOTING_NODES = 5000000
_MOVED = "`partial_dependence` reads only the trees, so its curves move by a constant"
STARTS = {
    "LogOddsEstimator": "prior",
    "MeanEstimator": "mean",
    "PriorProbabilityEstimator": "priors",
    "QuantileEstimator": "quantile",
    "ScaledLogOddsEstimator": "prior",
    "ZeroEstimator": "",
}


def complete_gradient(old: "Old", new: Any) -> None:
    new.n_trees_per_iteration_ = new.estimators_.shape[1]
    new._loss = new._get_loss(sample_weight=None)
    if isinstance(new.init_, np.ndarray):
        new.estimators_, new.init_ = _shifted(new, new.init_), "zero"
        old.remark(f"keeps its starting scores in its first trees now, not in `init_`. {_MOVED}")


def starting_scores(old: "Old") -> Any:
    """Up to 0.20 `init_` was of a class of its own, which held one score for each class."""
    name = STARTS[old.kind]
    return np.atleast_1d(old[name] if name else 0.0)


def uncentred_start(old: "Old", plain: Any) -> Any:
    """The scores of several classes now start out centred. The first trees add the mean back."""
    made = copy.copy(plain)
    made.estimators_ = _shifted(plain, np.log(plain.init_.class_prior_).mean())
    old.remark(f"keeps the mean of its starting scores in its first trees now. {_MOVED}")
    return made


def _shifted(model: Any, scores: Any) -> Any:
    """Return the model's trees, with the scores added to every leaf of each class's first."""
    members = model.estimators_.copy()
    for at, score in enumerate(np.broadcast_to(scores, members.shape[1])):
        members[0, at] = pickle.loads(pickle.dumps(members[0, at]))
        members[0, at].tree_.value[:] += score / model.learning_rate
    return members


def complete_histogram(old: "Old", new: Any) -> None:
    new._loss = new._get_loss(sample_weight=None)
    new._baseline_prediction = np.reshape(new._baseline_prediction, (1, -1))
    if "_preprocessor" not in old:  # its trees take the categories' own codes
        new._preprocessor = None
        new._is_categorical_remapped = old.get("is_categorical_")
    if "bin_mapper_" in old:
        new._bin_mapper = old["bin_mapper_"]


def complete_bins(old: "Old", new: Any) -> None:
    if "is_categorical_" not in old:
        new.is_categorical_ = np.zeros(len(new.bin_thresholds_), dtype="uint8")
    vars(new).setdefault("missing_values_bin_idx_", new.n_bins - 1)


def histogram_tree(old: "Old") -> Any:
    from sklearn.ensemble._hist_gradient_boosting.common import PREDICTOR_RECORD_DTYPE
    from sklearn.ensemble._hist_gradient_boosting.predictor import TreePredictor

    before = old["nodes"]
    nodes = np.zeros(len(before), dtype=PREDICTOR_RECORD_DTYPE)
    for field in before.dtype.names:
        nodes["num_threshold" if field == "threshold" else field] = before[field]
    none = np.zeros((0, 8), dtype="uint32")
    binned, raw = (old.get(kind + "_left_cat_bitsets", none) for kind in ("binned", "raw"))
    return TreePredictor(nodes, binned, raw)


def real_votes_as_discrete(old: "Old", plain: Any) -> Any:
    """SAMME.R gave each leaf a score for each class, where SAMME gives each tree one vote.

    A tree that votes for a class in one leaf, and for the first class in all others, adds any
    amount to that class in that leaf. Trees that always vote alike then even out the rest.
    """
    count = len(plain.classes_)
    sizes = [member.tree_.node_count for member in plain.estimators_]
    if sum(size * size for size in sizes) * count > _MOST_VOTING_NODES:
        raise ValueError("the equivalent would be too large")
    members: List[Any] = []
    weights: List[float] = []
    for member, weight in zip(plain.estimators_, plain.estimator_weights_):
        leaves = np.flatnonzero(member.tree_.children_left < 0)
        logs = np.log(np.maximum(member.tree_.value[leaves, 0], np.finfo(float).eps))
        amounts = (count - 1) ** 2 / count * (logs - logs.mean(axis=1, keepdims=True))
        for leaf, row in zip(leaves, amounts):
            members += [_voting(member, label, leaf) for label in range(1, count)]
            weights += row[1:].tolist()
        members += [_voting(member, label, slice(None)) for label in range(count)]
        weights += [weight / count - amounts[:, 1:].sum(), *[weight / count] * (count - 1)]
    made = copy.copy(plain)
    made.estimators_, made.estimator_weights_ = members, np.array(weights)
    del made.estimator_errors_
    old.remark(
        "used SAMME.R, which is gone. Each tree became several with weighted votes, which add up "
        "to the same answers; the `staged_` methods count those, and a new fit would use SAMME"
    )
    return made


def halved_votes(old: "Old", plain: Any) -> Any:
    """A vote for one of two classes now also counts against the other, which doubles the score."""
    made = copy.copy(plain)
    made.estimators_, weights = [], []
    for member, weight in zip(plain.estimators_, plain.estimator_weights_):
        made.estimators_ += [member, *(_voting(member, label, slice(None)) for label in (0, 1))]
        weights += [weight, weight / 2, weight / 2]
    made.estimator_weights_ = np.array(weights)
    del made.estimator_errors_
    old.remark(
        "counts votes differently now. Each tree got two beside it that cancel out, which keeps "
        "the old scores; the `staged_` methods count those too"
    )
    return made


def _voting(member: Any, label: int, where: Any) -> Any:
    made = pickle.loads(pickle.dumps(member))
    votes = made.tree_.value[:, 0]
    votes[:] = np.eye(votes.shape[1])[0]
    votes[where] = np.eye(votes.shape[1])[label]
    return made


def xgboost_model(old: "Old") -> Any:
    """XGBoost's estimators are thin: all that they learn is in the booster."""
    from .. import names
    from ..export import signature_defaults

    kind = names.find(*old.node["class"])
    wanted = signature_defaults(kind)
    given = {name: old[name] for name in wanted if name in old.state and name != "kwargs"}
    if given.get("missing", 0) is None:
        given["missing"] = np.nan
    made = kind(**{**(old.get("kwargs") or {}), **given})
    for name in old.state:  # what its owner attached, and its number of classes
        is_own = name in old.node["defaults"] or name in ("_le", "kwargs")
        if not is_own and not hasattr(kind, name):
            setattr(made, name, old[name])
    return made


def complete_lightgbm(old: "Old", new: Any) -> None:
    if new._n_classes is None:
        new._n_classes = -1


def with_labels(old: "Old", plain: Any) -> Any:
    """XGBoost once took any labels, and now only 0, 1, 2... A vote of one member maps them back."""
    from sklearn.base import clone
    from sklearn.ensemble import VotingClassifier
    from sklearn.preprocessing import LabelEncoder
    from sklearn.utils import Bunch

    made = VotingClassifier([("xgboost", clone(plain))], voting="soft")
    made.estimators_, made.named_estimators_ = [plain], Bunch(xgboost=plain)
    made.le_ = LabelEncoder().fit(old["classes_"])
    made.classes_ = made.le_.classes_
    for name in parts.public_members(plain):  # what the code around it may use
        value = getattr(plain, name)
        is_handed_on = name in allowed.XGBOOST_METHODS or not callable(value)
        if is_handed_on and not hasattr(VotingClassifier, name):
            vars(made).setdefault(name, value)
    old.remark("no longer keeps labels, so it is the only member of a VotingClassifier that does")
    return made
