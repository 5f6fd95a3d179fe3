"""`harness upgrade`: port the code from the baseline to the target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.commands.patches import check_patch_file, write_diff
from harness.commands.scenarios import chosen_paths, load_scenarios, project_pins
from harness.errors import HarnessError, UsageError
from harness.explain.editing.diffs import unified_diff
from harness.explain.editing.program import python_files
from harness.gate.sides import Source, two_sides
from harness.project import Pins, find_project
from harness.records import Document
from harness.study.options import Options
from harness.study.pipeline import study
from harness.study.session import Session
from harness.study.sides import project_axis
from harness.upgrade.subject import Upgrade
from harness.upgrade.writing import Originals


@dataclass
class Upgraded:
    document: Document
    diff: str
    written: list[str]
    out: Path
    failure: HarnessError | None  # to end on once the results are shown
    pins: Pins  # the baseline's

    @property
    def is_done(self) -> bool:
        """Whether everything runs on the target, with the baseline's results."""
        return self.document.verdict is not None and self.document.verdict.status == "safe"


def upgrade(paths: Sequence[Path], options: Options, write: bool = False) -> Upgraded:
    """Find the edits, and write the reports. Only with `write` are the user's files changed.

    Raises:
        HarnessError: The input is wrong, or nothing could be run.
    """
    if not options.explain or options.shard:
        raise UsageError(
            "An upgrade needs all its experiments. Leave out --no-explain and --shard."
        )
    session = Session(find_project(paths), options)
    check_patch_file(session.options)
    if not chosen_paths(session, paths):
        raise UsageError(
            "Name what to upgrade, as in `harness upgrade train.py`, or give -m or --command."
        )
    with session:
        pins = project_pins(session, paths)
        axis = project_axis(session, pins)
        if axis.own is None and options.releases is None:
            raise UsageError(
                "There is no release to start from: the project pins no scikit-learn. "
                "Name the one that you use today, as in `-r 1.3.2`, or give its pins with --from."
            )
        axis = two_sides(session, axis, options.releases, Source())
        if len(axis.asked) < 2:
            raise UsageError(
                f"The baseline is {axis.asked[0]} already. Name a target with -r or --to."
            )
        scenarios = load_scenarios(session, paths, pins)
        root = session.project.root
        originals = Originals(root, {path for each in scenarios for path in python_files(each)})
        subject = Upgrade(session, scenarios)
        done = study(subject, axis)
        session.publish(done.document)
        edited = subject.edited or scenarios[0]
        diff = unified_diff(replace(edited, edits={}), edited)
        write_diff(session, diff)
    result = Upgraded(done.document, diff, [], session.options.out_folder, done.failure, pins)
    if write and diff:
        try:
            originals.write(edited.edits)
            result.written = sorted(edited.edits)
        except HarnessError as error:
            result.failure = error
    return result
