"""The ensemble that chapter 7 builds by hand."""

from typing import Any, Dict, Optional, Sequence

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone


# The mixin comes first: from 1.6 the other order makes it no classifier to cross-validation.
class MajorityVoteClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Lets `classifiers` vote, by "classlabel" or by mean "probability"."""

    def __init__(
        self,
        classifiers: Sequence[Any],
        vote: str = "classlabel",
        weights: Optional[Sequence[float]] = None,
    ) -> None:
        self.classifiers = classifiers
        self.vote = vote
        self.weights = weights

    def fit(self, X: Any, y: Any) -> "MajorityVoteClassifier":
        if self.vote not in ("classlabel", "probability"):
            raise ValueError(f"vote is {self.vote!r}; use 'classlabel' or 'probability'")
        if self.weights is not None and len(self.weights) != len(self.classifiers):
            raise ValueError(f"{len(self.weights)} weights for {len(self.classifiers)} classifiers")
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.classifiers_ = [clone(member).fit(X, codes) for member in self.classifiers]
        return self

    def predict_proba(self, X: Any) -> Any:
        opinions = [member.predict_proba(X) for member in self.classifiers_]
        return np.average(opinions, axis=0, weights=self.weights)

    def predict(self, X: Any) -> Any:
        if self.vote == "probability":
            support = self.predict_proba(X)
        else:
            ballot_for = np.eye(len(self.classes_))
            ballots = [ballot_for[member.predict(X)] for member in self.classifiers_]
            support = np.average(ballots, axis=0, weights=self.weights)
        return self.classes_[support.argmax(axis=1)]

    def get_params(self, deep: bool = True) -> Dict[str, Any]:
        """A grid search reaches a member's parameter as `decisiontreeclassifier__max_depth`."""
        params: Dict[str, Any] = super().get_params(deep=False)
        for name, member in self._members().items() if deep else ():
            params[name] = member
            params.update((f"{name}__{key}", value) for key, value in member.get_params().items())
        return params

    def _members(self) -> Dict[str, Any]:
        kinds = [type(member).__name__.lower() for member in self.classifiers]
        names = [
            f"{kind}-{kinds[: index + 1].count(kind)}" if kinds.count(kind) > 1 else kind
            for index, kind in enumerate(kinds)
        ]
        return dict(zip(names, self.classifiers))
