"""Find another baseline where the code fails in a package that the harness chose."""

from collections.abc import Sequence

from harness.records import Run
from harness.stacks import Axis, Stack
from harness.study.session import Session
from harness.timeline import Timeline

_MOST_TRIED = 3  # failing scenarios on each neighbour
_MOST_BESIDE_WORKING_CODE = 2  # neighbours, where the rest of the code speaks for the first choice
_LEAST_SHARE_OF_TESTS = 0.25  # fewer failing tests are the project's own affair
# Where the user's own line raises these, a library may lack a name or a parameter.
_OF_AN_API = ("AttributeError", "ImportError", "ModuleNotFoundError", "TypeError")
# No version of a package brings a file, a connection or an argument.
_OF_THE_WORLD = (
    *("FileNotFoundError", "OSError", "PermissionError", "IsADirectoryError", "EOFError"),
    *("ConnectionError", "HTTPError", "URLError", "SystemExit", "AssertionError"),
)


def better_baseline(session: Session, axis: Axis, timelines: Sequence[Timeline]) -> Stack | None:
    """Return the first neighbour of the project's stack on which code gets past its error."""
    own, target = axis.asked[0], axis.asked[-1]
    if own != axis.own or target.is_given or session.options.releases:
        return None
    if any(timeline.code_on for timeline in timelines):
        return None  # the sides must differ only in what the revisions state
    failing = failing_in_packages(timelines, own)
    stacks = [s for s in axis.neighbours(own) if own == target or s < target] if failing else []
    for stack in stacks[: _MOST_BESIDE_WORKING_CODE if count_finished(timelines, own) else None]:
        session.progress.status(f"Trying the packages of {stack.day} as the baseline")
        for timeline in failing[:_MOST_TRIED]:
            run = session.runner.run_on(timeline.scenario, stack).run
            if run.status == "ok" or _ends_later(timeline.run(own), run, stack):
                return stack
    return None


def failing_in_packages(timelines: Sequence[Timeline], stack: Stack) -> list[Timeline]:
    """Return those whose error on the stack may come of a version that the harness chose."""
    failing = [each for each in timelines if _may_be_of_packages(each.run(stack), stack)]
    tests = sum(each.scenario.is_suite for each in timelines)
    if sum(each.scenario.is_suite for each in failing) < _LEAST_SHARE_OF_TESTS * tests:
        return [each for each in failing if not each.scenario.is_suite]
    return failing


def count_finished(timelines: Sequence[Timeline], stack: Stack) -> int:
    return sum(timeline.run(stack).status == "ok" for timeline in timelines)


def _ends_later(before: Run, after: Run, stack: Stack) -> bool:
    """Whether it gets further down its file, to an error that no package would mend."""
    first, second = (run.error.place if run.error else None for run in (before, after))
    if not (first and second and first.file == second.file) or _may_be_of_packages(after, stack):
        return False
    return after.ran and (first.cell or 0, first.line) < (second.cell or 0, second.line)


def _may_be_of_packages(run: Run, stack: Stack) -> bool:
    if run.status == "unavailable":
        return stack.day is not None
    error = run.error
    if error is None or not run.ran or error.type in _OF_THE_WORLD:
        return False
    pinned = {pin.partition("==")[0] for pin in stack.pins}
    chosen = run.packages.keys() - pinned - ({"scikit-learn"} if stack.day is None else set())
    is_chosen = any(name in chosen for name in ("scikit-learn", "numpy", "scipy", "pandas"))
    is_chosen |= any(f"/{name.replace('-', '_')}/" in error.traceback for name in chosen)
    return is_chosen and (error.in_library or error.type in (*_OF_AN_API, "ChildProcessError"))
