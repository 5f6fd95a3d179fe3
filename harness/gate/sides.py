"""Which two releases a check compares."""

from dataclasses import dataclass
from pathlib import Path

from harness.errors import UsageError, WorkError
from harness.project import Pins
from harness.releases import Catalogue, Release
from harness.releases.spec import split_spec
from harness.stacks import Axis
from harness.study.session import Session
from harness.study.sides import has_stated_target, towards_stated


@dataclass(frozen=True)
class CandidateSource:
    """Where the candidate comes from. By default it is the newest on the configured index."""

    pre: bool = False
    index: str | None = None
    wheel: Path | None = None


def starts_by_day(start: str | None, is_found: bool, pins: Pins) -> bool:
    """Whether a check starts from the day of the code, where no pin names the release."""
    return start is None and (is_found or not pins.scikit_learn_specifier)


def two_sides(
    session: Session,
    axis: Axis,
    spec: str | None,
    source: CandidateSource,
    start: str | None = None,
) -> Axis:
    """Return the axis with the baseline and the candidate, which may be one and the same.

    `start` is the baseline for a project that pins nothing.
    """
    catalogue = session.catalogue
    own = axis.own.release if axis.own else None
    if own is None and start is not None:
        own = catalogue.exact(start)
    if has_stated_target(session, axis):
        if source != CandidateSource() and not session.options.has_to:
            raise UsageError("The project does not use scikit-learn. Name its target with --to.")
        named = catalogue.select(spec) if spec else [own]
        if len(named) > 1 or source != CandidateSource():
            raise UsageError(
                "--to names the target, so nothing else may. -r can name the baseline."
            )
        return towards_stated(session, axis, named[0])
    old, new = (axis.at(release) for release in choose_sides(catalogue, spec, source, own))
    return axis.asking([old] if old == new else [old, new.after(old)])


def choose_sides(
    catalogue: Catalogue, spec: str | None, source: CandidateSource, own: Release | None
) -> tuple[Release, Release]:
    """Return the baseline and the candidate. `own` is the project's release, if that is known."""
    baseline, candidate = own, None
    items = split_spec(spec) if spec is not None else []
    named = _named(catalogue, items, source.pre)
    is_elsewhere = source.wheel is not None or source.index is not None
    if len(named) > (1 if is_elsewhere else 2):
        raise UsageError(
            f"-r {spec} names {len(named)} releases. A check compares the baseline with "
            "one target, which is the second in -r, or comes from --wheel or --index. "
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
            "`harness init -r 1.3.2`. --from takes a day, such as 2023-11-20."
        )
    if source.wheel is not None:
        candidate = catalogue.from_wheel(source.wheel)
    candidate = candidate or _newest(catalogue, source)
    if candidate < baseline and source.wheel is not None:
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


def _newest(catalogue: Catalogue, source: CandidateSource) -> Release:
    newest = catalogue.newest(source.pre, source.index)
    if source.index is None and newest < catalogue.known[-1]:
        raise WorkError(
            f"The newest release on the index is {newest}, but {catalogue.known[-1]} is out. The "
            "index lags behind: have it updated, or name the target with -r."
        )
    return newest


def _named(catalogue: Catalogue, items: list[str], pre: bool) -> list[Release]:
    # Elsewhere `latest` makes do with what is remembered. Here the index has to answer.
    newest = (
        [_newest(catalogue, CandidateSource(pre))]
        if any("latest" in item for item in items)
        else []
    )
    groups = (newest if item == "latest" else catalogue.select(item) for item in items)
    return sorted(release for group in groups for release in group)
