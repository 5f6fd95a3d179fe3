"""Make one patch of those that were found for each scenario by itself, where they meet."""

from collections import Counter
from collections.abc import Mapping

from harness.explain.editing.program import python_files
from harness.records import Patch, ScenarioResult
from harness.records.diffs import by_file, is_new_file
from harness.study.porting import Porter
from harness.study.session import Session
from harness.timeline import Timeline


def join_patches(session: Session, results: Mapping[Timeline, ScenarioResult]) -> None:
    """Replace the patches by one that was run on every scenario, if any edits what another uses.

    An edit that mends one script in a shared module may break the next. Where each patch keeps to
    its own scenario's files, the run with that patch is the run with all of them.
    """
    if len(results) < 2 or not _do_patches_meet(results):
        return
    session.progress.say("The fixes touch shared files. Looking for one patch that suits all.")
    ends = {two: result for each, result in results.items() if (two := _two_ends(each))}
    porter = Porter(session, ends, explains=False)
    porter.port([each for each, result in ends.items() if result.patch and result.patch.diff])
    for result in results.values():
        result.patch = None
    for timeline, ported in porter.ported.items():
        if ported.diff or ported.notes:
            holds, fails = ported.outcome()
            ends[timeline].patch = Patch(ported.diff, holds, fails, ported.mended, ported.notes)


def _do_patches_meet(results: Mapping[Timeline, ScenarioResult]) -> bool:
    users = Counter(file for each in results for file in python_files(each.scenario))
    added: dict[str, str] = {}
    for timeline, result in results.items():
        own = python_files(timeline.scenario)
        for file, diff in by_file(result.patch.diff if result.patch else "").items():
            if is_new_file(diff):
                if added.setdefault(file, diff) != diff:
                    return True
            elif file not in own or users[file] > 1:  # any script may read a file of settings
                return True
    return False


def _two_ends(timeline: Timeline) -> Timeline | None:
    """Return the timeline from the first stack that runs the code to the last stack."""
    *earlier, target = timeline.axis.asked
    start = next((stack for stack in earlier if timeline.run(stack).status == "ok"), None)
    return timeline.between(start, target) if start else None
