"""Which scenarios the verdict goes on without: those that have no results that could change.

This is only for what the user did not name one by one: what the harness found, and single tests.
Code that the harness itself kept from running may well work for the user, so it stays a gap.
"""

from harness.compare import describe_failure
from harness.library.scenarios import file_of
from harness.library.support import ABSENT
from harness.timeline import Timeline


def why_left_out(timeline: Timeline) -> str:
    """Return the reason, to follow the scenario's name. Empty if the verdict has to cover it."""
    scenario, asked = timeline.scenario, timeline.axis.asked
    if not (scenario.is_found or scenario.is_suite):
        return ""
    runs = [timeline.run(stack) for stack in asked]
    old, new = runs[0], runs[-1]
    if old.status == "ok":
        if new.reason == ABSENT and _has_edited_its_file(timeline):
            return "is no longer among the tests"
        return _why_empty(timeline) if all(run.status == "ok" for run in runs) else ""
    if len(runs) > 2 and any(run.status == "ok" for run in runs):
        return ""
    if old.status == "skipped" and new.ran and new.status != "ok":
        return ""  # with nothing to compare it with, it still fails
    if old.status == "skipped" and (old.error is None or new.status == "skipped"):
        return f"does not run on the baseline: {old.reason}"
    if old.status != "error" or not old.ran or old.stopped:
        return ""
    if not scenario.is_suite and new.status != "ok" and _fail_otherwise(timeline):
        return ""
    return f"cannot run on the baseline: it {describe_failure(old)}"


def _has_edited_its_file(timeline: Timeline) -> bool:
    """Only then did the user remove the test. Otherwise a package may have taken it away."""
    then = timeline.code_on.get(timeline.axis.asked[0])
    return then is not None and file_of(timeline.scenario.name) in then.edits


def _why_empty(timeline: Timeline) -> str:
    """A program that finishes on both sides may still have put out nothing to compare."""
    old, new = timeline.run(timeline.axis.asked[0]), timeline.run(timeline.axis.asked[-1])
    comparer = timeline.comparer
    if not timeline.needs_results or timeline.boundaries():
        return ""
    if comparer.comparison(old, new, needs_results=False).gaps:
        return ""
    return next(iter(comparer.comparison(old, new).gaps), "")


def _fail_otherwise(timeline: Timeline) -> bool:
    """What a script puts out before its error is a result too."""
    first, last = timeline.axis.asked[0], timeline.axis.asked[-1]
    old, new = timeline.run(first), timeline.run(last)
    if not (old.error and new.error and new.ran) or old.error.place != new.error.place:
        return True
    return timeline.confirm(first, last) and bool(timeline.comparer.differences(old, new))
