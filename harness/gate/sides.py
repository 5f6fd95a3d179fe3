"""Which two releases a check compares."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from harness.errors import UsageError, WorkError
from harness.releases import Catalogue, Release
from harness.releases.spec import split_spec

_SAME_VERSION = "+candidate"


@dataclass(frozen=True)
class Offer:
    """Where the candidate comes from. By default it is the newest on the configured index."""

    pre: bool = False
    index: str | None = None
    wheel: Path | None = None


def choose_sides(
    catalogue: Catalogue, spec: str | None, offer: Offer, own: Release | None
) -> tuple[Release, Release]:
    """The baseline and the candidate. `own` is the release that the project is on, if known."""
    baseline, candidate = own, None
    items = split_spec(spec) if spec is not None else []
    named = _named(catalogue, items, offer.pre)
    is_elsewhere = offer.wheel is not None or offer.index is not None
    if len(named) > (1 if is_elsewhere else 2):
        raise UsageError(
            f"-r {spec} names {len(named)} releases. A check compares the accepted release with "
            "one candidate, which is the second in -r, or comes from --wheel or --index. "
            "`harness run` takes more."
        )
    if len(named) == 2:
        baseline, candidate = named
    elif named and not is_elsewhere and (items == ["latest"] or (own and own < named[0])):
        candidate = named[0]
    elif named:
        baseline = named[0]
    if baseline is None:
        raise UsageError(
            "There is no release to start from: the project pins none, and none was accepted. "
            "Name the one that you use today, as in `harness check -r 1.3.2`, or record it with "
            "`harness init -r 1.3.2`."
        )
    if offer.wheel is not None:
        candidate = catalogue.from_wheel(offer.wheel)
    candidate = candidate or catalogue.newest(offer.pre, offer.index)
    if candidate < baseline and offer.wheel is not None:
        raise UsageError(
            f"The wheel is of {candidate}, which is older than the accepted {baseline}. "
            "Name an older release with -r."
        )
    if candidate < baseline:
        raise WorkError(
            f"The newest release on the index is {candidate}, older than the accepted {baseline}. "
            "The index lags behind, or that release was yanked or is a pre-release (see --pre)."
        )
    return baseline, candidate


def _named(catalogue: Catalogue, items: list[str], pre: bool) -> list[Release]:
    # Elsewhere `latest` makes do with what is remembered. Here the index has to answer.
    newest = [catalogue.newest(pre)] if any("latest" in item for item in items) else []
    groups = (newest if item == "latest" else catalogue.select(item) for item in items)
    return sorted(release for group in groups for release in group)


def set_apart(candidate: Release, others: Collection[str]) -> Release:
    """Results go by version, so a build that shares one with a release needs its own name."""
    if candidate.published or candidate.version not in others:
        return candidate
    return replace(candidate, version=candidate.version + _SAME_VERSION)
