"""Which stacks a command runs on, from the project's baseline and the options."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs
from packaging.requirements import Requirement

from harness.environments.resolver import SHARED_PYTHONS
from harness.errors import UsageError
from harness.project import Pins, read_pins
from harness.project.days import LATEST
from harness.releases import Release
from harness.releases.release import PROJECT
from harness.running import Scenario
from harness.stacks import Axis, Stack
from harness.study.baseline import Baseline, allowed_releases, day_of_pins, release_on, stack_of
from harness.study.session import Session


def project_axis(
    session: Session,
    pins: Pins,
    scenarios: Sequence[Scenario] = (),
    by_day: bool = False,
    revision: str = "HEAD",
) -> Axis:
    """Return an axis that knows the project's own stack, with nothing asked for yet.

    With `by_day`, a project that pins no release starts from the day of its code.
    """
    baseline = Baseline(session, pins, scenarios, revision)
    own = baseline.stack(by_day or bool(session.options.to_day))
    if own is None or not own.release.is_absent:
        session.note(*pins.notes)
    else:
        session.note(*(note for note in pins.notes if PROJECT not in note))
    keeps_pins = not session.options.release_day
    return Axis(session.catalogue, own=own, keeps_pins=keeps_pins, neighbours=baseline.neighbours)


def choose_stacks(session: Session, axis: Axis) -> Axis:
    """Return the axis with the stacks of `harness run`: what -r or --to names, or the defaults."""
    catalogue, options = session.catalogue, session.options
    named = None if options.releases is None else catalogue.select(options.releases)
    if has_stated_target(session, axis):
        if named and len(named) > 1:
            raise UsageError("--to names the target. With it, -r names one release: the baseline.")
        return towards_stated(session, axis, named[0] if named else None)
    if named:
        return axis.over([*named, *([axis.own.release] if axis.own and options.from_day else [])])
    if axis.own is None:
        return axis.over(catalogue.defaults(look=True))
    return axis.over([axis.own.release, *catalogue.select("latest")])


def has_stated_target(session: Session, axis: Axis) -> bool:
    """Whether the target is a whole set of packages, as opposed to a release of scikit-learn."""
    return session.options.has_to or (axis.own is not None and axis.own.release.is_absent)


def towards_stated(session: Session, axis: Axis, start: Release | None) -> Axis:
    """Return the axis from `start`, or the project's own stack, to what --to names."""
    options = session.options
    old = axis.at(start) if start else axis.own
    if start and axis.own is None:  # its other pins hold, though scikit-learn has none
        old = stack_of(session, start, read_pins(session.project, options.pins_file))
    if old is None:
        raise UsageError(
            "--to names the target, and the project pins no scikit-learn for the baseline. "
            "Name it with --from FILE, --from DATE or -r."
        )
    if options.target_file is None:
        new = stack_on_day(session, old, options.to_day or LATEST)
    else:
        new = stack_in_file(session, options.target_file, old)
        before = Pins() if options.from_day else read_pins(session.project, options.pins_file)
        after = read_pins(session.project, options.target_file)
        old = with_ranges(old, before, after) if old == axis.own else old
        new = with_ranges(new, after, before)
        axis = replace(axis, own=old) if old.ranges else axis
    is_same = replace(new, is_given=False) == old
    return axis.asking([old] if is_same else [old, new.after(old)])


def with_ranges(stack: Stack, pins: Pins, others: Pins) -> Stack:
    """Hold a side to each range that its `pins` declare, and that the other side's do not.

    A day's version stands in for a range, and need not lie within it. Where the range is the very
    thing that differs, that would leave the difference untested.
    """
    pinned = {PROJECT, *(pin.partition("==")[0] for pin in stack.pins)}
    ranges = []
    for name in sorted(pins.declared.keys() - pinned):
        specifier = Requirement(pins.declared[name]).specifier
        if specifier and specifier != Requirement(others.declared.get(name, name)).specifier:
            ranges.append(f"{name}{specifier}")
    return replace(stack, ranges=tuple(ranges))


def stack_on_day(session: Session, old: Stack, named: str) -> Stack:
    """Return a day's packages, whatever the project pins. For `latest`, Python moves least."""
    day = datetime.date.today().isoformat() if named == LATEST else named
    release = Release.absent(day)
    if not old.release.is_absent:
        releases = session.catalogue.select("all")
        release = releases[-1] if named == LATEST else release_on(releases, day, session)
    python = (old.python or SHARED_PYTHONS[-1]) if named == LATEST else None
    return Stack(release, day=day, kept_python=python)


def stack_in_file(session: Session, file: Path, old: Stack | None = None) -> Stack:
    """Return what installing from `file` would give today."""
    return given_stack(session, read_pins(session.project, file), str(file), old)


def given_stack(session: Session, pins: Pins, source: str, old: Stack | None = None) -> Stack:
    """Return what installing these pins would give today. `source` names them in an error."""
    catalogue, pins = session.catalogue, structs.replace(pins, installed={})
    if old is not None and old.release.is_absent and PROJECT not in pins.declared:
        day = day_of_pins(session, pins) or datetime.date.today().isoformat()
        return _given(stack_of(session, Release.absent(day), pins), old)
    session.note(*pins.notes)
    if pins.scikit_learn:
        release = catalogue.exact(pins.scikit_learn)
    elif PROJECT not in pins.declared:
        raise UsageError(
            f"{source} does not list scikit-learn. Give the pins of the whole project."
        )
    elif allowed := allowed_releases(catalogue.select("all"), pins):
        release = allowed[-1]
    else:
        raise UsageError(
            f"{source} asks for scikit-learn{pins.scikit_learn_specifier}: there is none."
        )
    return _given(stack_of(session, release, pins), old)


def _given(new: Stack, old: Stack | None) -> Stack:
    """What neither side's pins choose stays as a dated baseline has it, so only pins are compared.

    A package that has lost its pin or its bound gets today's version, and so must all the rest.
    """
    if old is None or old.day is None or not (new.release.is_absent or new.release == old.release):
        return replace(new, is_given=True)
    before, after = ({pin.partition("==")[0] for pin in side.pins} for side in (old, new))
    is_freed = not (before <= after and set(old.limits) <= set(new.limits))
    day = datetime.date.today().isoformat() if is_freed else old.day
    return replace(new, day=day, is_given=True)
