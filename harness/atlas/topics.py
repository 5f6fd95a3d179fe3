"""What each release offers, gathered by name into topics with one history each."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from harness.errors import UsageError
from harness.releases import Release

Kind = Literal["estimator", "metric", "splitter", "data set"]

METHODS = ("predict", "predict_proba", "decision_function", "transform", "score_samples", "score")
_METRIC_INPUTS = ("y_true", "y1", "labels_true", "X")


class ImportPath(Struct, array_like=True, frozen=True):
    module: str
    switch: str  # the module of `sklearn.experimental` that must be imported first, if any


class Offer(Struct):
    """A class or function on one release, as the probe's survey describes it."""

    name: str
    kind: Kind
    home: ImportPath
    role: str  # "classifier" or "regressor"; of a function, the module that defines it
    parameters: list[str]
    required: list[str]
    fit_takes: list[str]
    methods: dict[str, bool]  # and whether every instance has it

    @property
    def results(self) -> set[str]:
        return self.methods.keys() & METHODS


@dataclass
class Topic:
    name: str
    offers: dict[Release, Offer] = field(default_factory=dict)  # oldest first

    @property
    def oldest(self) -> Offer:
        return self.offers[min(self.offers)]

    @property
    def newest(self) -> Offer:
        return self.offers[max(self.offers)]

    @property
    def homes(self) -> list[ImportPath]:
        """The places that it was imported from, the newest first."""
        return list(dict.fromkeys(offer.home for offer in reversed(self.offers.values())))

    @property
    def is_in_scope(self) -> bool:
        """False for a metric's helper, and for a data set that is read or downloaded."""
        offers = self.offers.values()
        if self.newest.kind == "metric":
            return any(name in _METRIC_INPUTS for offer in offers for name in offer.parameters[:1])
        if self.newest.kind == "data set":
            is_fetched = any("download_if_missing" in offer.parameters for offer in offers)
            return not (is_fetched or self.oldest.required)
        return True

    def always_takes(self, parameter: str) -> bool:
        return all(parameter in offer.parameters for offer in self.offers.values())

    def ever_has(self, method: str) -> bool:
        return any(method in offer.methods for offer in self.offers.values())

    def always_has(self, method: str) -> bool:
        return all(offer.methods.get(method) for offer in self.offers.values())

    def absence(self, release: Release) -> str:
        """Say why `release` has nothing to run."""
        earlier = [known for known in self.offers if known < release]
        return f"Removed after {earlier[-1]}." if earlier else "Not in scikit-learn yet."


def gather(surveys: Mapping[Release, Sequence[Offer]]) -> list[Topic]:
    topics: dict[str, Topic] = {}
    for release in sorted(surveys):
        for offer in surveys[release]:
            topics.setdefault(offer.name, Topic(offer.name)).offers[release] = offer
    return [topics[name] for name in sorted(topics) if topics[name].is_in_scope]


def choose(
    topics: Sequence[Topic], names: Sequence[str], releases: Sequence[Release]
) -> list[Topic]:
    """Return the topics with these names, in any letter case, with or without their module.

    Raises:
        UsageError: A name is on none of the releases.
    """
    exact = {topic.name: topic for topic in topics}
    folded = {topic.name.lower(): topic for topic in topics}
    chosen = {}
    for name in names:
        bare = name.strip().rpartition(".")[2]
        topic = exact.get(bare) or folded.get(bare.lower())
        if topic is None:
            close = difflib.get_close_matches(bare.lower()[:100], folded)
            close = close or [known for known in folded if bare and bare.lower() in known][:3]
            guesses = " or ".join(folded[known].name for known in close)
            remedy = "Check it, or try other releases."
            if guesses:
                remedy += f" Did you mean {guesses}?"
            where = " to ".join(map(str, dict.fromkeys([releases[0], releases[-1]])))
            raise UsageError(
                f"The atlas of scikit-learn {where} has nothing named {name[:100]!r}. {remedy}"
            )
        chosen[topic.name] = topic
    return list(chosen.values())
