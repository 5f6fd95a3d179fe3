"""Go to the newest release that the project's packages allow, if the target is beyond them."""

from collections.abc import Sequence
from dataclasses import replace

from harness.environments import Needs
from harness.errors import WorkError
from harness.releases.spec import newest_patches
from harness.running import Scenario
from harness.stacks import Axis, Stack
from harness.study.session import Session


def within_reach(session: Session, axis: Axis, scenarios: Sequence[Scenario]) -> Axis:
    """Return the axis with a target on which all that the code imports can be had, if there is one.

    A target that the user named stays, with a note on what keeps it out of reach.
    """
    if len(axis.asked) != 2 or axis.asked[-1].is_given:
        return axis
    old, new = axis.asked
    wanted = list(dict.fromkeys(each.needs for each in scenarios if each.needs.requirements))
    try:
        # The baseline's environments are asked for too, so that both sides are built at once.
        obstacles = session.runner.map(lambda pair: _obstacle(session, *pair), _pairs(axis, wanted))
        blocked = [
            (needs, obstacle)
            for needs, before, obstacle in zip(wanted, obstacles[::2], obstacles[1::2], strict=True)
            if obstacle and not before
        ]
        if not blocked:
            return axis
        note = f"{new.title} is out of reach. {blocked[0][1]}"
        is_named = session.options.releases or not new.release.published
        reached = None if is_named else _newest(session, axis, [needs for needs, _ in blocked])
    except WorkError:
        return axis  # the runs will tell of it
    if reached is None:
        session.note(note[0].upper() + note[1:] if new.release.is_absent else note)
        return axis
    session.note(f"{note} So the target is {reached}, the newest release that can be reached.")
    session.out_of_reach = new.label
    return axis.asking([old, reached])


def _pairs(axis: Axis, wanted: Sequence[Needs]) -> list[tuple[Stack, Needs]]:
    return [(stack, needs) for needs in wanted for stack in axis.asked]


def _obstacle(session: Session, stack: Stack, needs: Needs) -> str:
    """As for a run, declared upper bounds are given up if nothing fits them."""
    obstacle = session.runner.environments.obstacle(stack.release, stack.needs(needs))
    if obstacle and stack.limits:
        return _obstacle(session, replace(stack, limits=()), needs)
    return obstacle


def _newest(session: Session, axis: Axis, blocked: Sequence[Needs]) -> Stack | None:
    """Bisect the series in between. A package mostly lags by one, so that is tried first."""
    old, new = axis.asked
    releases = newest_patches(axis.catalogue.between(old.release, new.release))
    stacks = [replace(new, release=each) if new.day else axis.at(each) for each in releases]
    low, high = -1, len(stacks)
    while high - low > 1:
        middle = high - 1 if high == len(stacks) else (low + high) // 2
        if any(_obstacle(session, stacks[middle], needs) for needs in blocked):
            high = middle
        else:
            low = middle
    return stacks[low] if low >= 0 else None
