"""`harness upgrade`: port the code from the baseline to the target."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.commands.choosing import choose
from harness.commands.patches import check_patch_file, keeping_edits, write_diff
from harness.commands.scenarios import Work, load_work
from harness.commands.shipped import shipped_models
from harness.errors import HarnessError, UsageError
from harness.explain.editing.diffs import unified_diff
from harness.explain.editing.program import python_files
from harness.gate.sides import CandidateSource, two_sides
from harness.project import find_project
from harness.project.days import LATEST
from harness.project.pins.moving import MovedPins
from harness.records import Document
from harness.running import Scenario
from harness.stacks import Axis
from harness.study.options import Options
from harness.study.pipeline import joined, study
from harness.study.session import Session
from harness.study.sides import project_axis, stack_on_day
from harness.text import listing
from harness.upgrade import pins
from harness.upgrade.subject import Upgrade
from harness.upgrade.terminal import moved_lines, pin_lines
from harness.upgrade.writing import Originals, uninterrupted


@dataclass
class Upgraded:
    document: Document
    diff: str
    out: Path
    root: Path
    failure: HarnessError | None  # to end on once the results are shown
    requirements: Path | None = None  # the file with the target's pins
    written: list[str] = field(default_factory=list)
    moved: MovedPins = field(default_factory=MovedPins)  # what `--write` does to the project's pins
    models: dict[str, Path] = field(default_factory=dict)  # the rebuilt ones, by their paths
    ending: list[str] = field(default_factory=list)  # the last notes: what became of the files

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
    root, out = session.project.root, session.options.out_folder
    with session:
        own = choose(session, paths)
        if own.is_bundled:
            raise UsageError(
                f"No tests, scripts or notebooks that use a numeric library were found in {root}. "
                "Name what to upgrade, as in `harness upgrade train.py`, or give -m or --command."
            )
        work = load_work(session, own)
        axis = _two_sides(session, work, options.releases)
        originals = Originals(root, {path for s in work.scenarios for path in python_files(s)})
        with keeping_edits(session) as store:
            subject = Upgrade(session, work.scenarios, store, lambda: shipped_models(session, work))
            done = study(subject, axis)
        done = joined(done, subject.of_models) if subject.of_models else done
        edited = subject.edited or next(iter(work.scenarios), Scenario("", root, ""))
        diff = unified_diff(replace(edited, edits={}), edited)
        write_diff(session, diff)
        result = Upgraded(done.document, diff, out, root, done.failure, models=subject.models)
        tested = pins.tested_on(session, done.axis.asked[-1], done.timelines)
        moving = None if session.options.target_file else tested  # or the user has moved them
        if moving and write:
            pins.add_unused(session, done.axis.asked[-1], work.pins, moving)
        try:
            _move(result, work, edited, moving, originals if write else None)
        except HarnessError as error:
            result.failure, result.ending = error, [str(error)]
        else:
            result.ending = _ending(result, moving) if write else _offer(result)
        if (diff or result.models) and not result.written:
            _rerun_as_upgrade(done.document, options)
        done.document.notes += result.ending
        session.publish(done.document)
        result.requirements = pins.write_requirements(out, tested) if tested else None
    return result


def _ending(result: Upgraded, tested: pins.Tested | None) -> list[str]:
    """Return what was written, and what is left for the user to do."""
    wrote = [f"Wrote {listing(result.written, 8)}."] if result.written else []
    return [*wrote, *moved_lines(result.moved, result.root), *(tested.remarks if tested else ())]


def _offer(result: Upgraded) -> list[str]:
    """Return what `--write` would do."""
    what = ["apply the edits"] if result.diff else []
    what += [f"replace {listing(list(result.models), 3)}"] if result.models else []
    what += ["move your pins"] if result.moved.files else []
    if not what:
        return []
    moves = pin_lines(result.moved, result.root, "To move")
    return [f"Nothing was written. Add --write to {listing(what)}.", *moves]


def _rerun_as_upgrade(document: Document, options: Options) -> None:
    """The edits are not in the user's files, so `harness run` would not show what the page does."""
    releases = ["-r", options.releases] if options.releases else []
    flags = [*releases, *(["--exact"] if options.exact else [])]
    for scenario in (each for each in document.scenarios if each.command[1:2] == ["run"]):
        scenario.command[1:2] = ["upgrade", *flags]


def _two_sides(session: Session, work: Work, spec: str | None) -> Axis:
    axis = project_axis(session, work.pins, work.telling, by_day=True)
    if axis.own is None and spec is None:
        raise UsageError(
            "There is no release to start from: the project pins no scikit-learn, and git does not "
            "tell when its code was written. Name the one that you use today, as in `-r 1.3.2`, "
            "or give its pins or its day, as in `--from 2023-11-20`."
        )
    axis = two_sides(session, axis, spec, CandidateSource())
    old = axis.asked[0]
    if len(axis.asked) == 1 and work.chosen.is_found and not (spec or session.options.has_to):
        session.note(f"The project has {old.title} already, so everything else was moved.")
        return axis.asking([old, stack_on_day(session, old, LATEST).after(old)])
    if len(axis.asked) == 1:
        raise UsageError(f"The baseline is {old} already. Name a target with -r or --to.")
    return axis


def _move(
    result: Upgraded,
    work: Work,
    edited: Scenario,
    tested: pins.Tested | None,
    originals: Originals | None,
) -> None:
    """Work out how the pins move. Given the `originals`, write that with the edits."""
    root = result.root
    scripts = [root / each.path for each in work.scenarios if each.path.endswith(".py")]

    def files() -> dict[str, bytes]:
        if tested:
            result.moved = pins.in_project(work.home, work.pins, scripts, tested)
        return {path.relative_to(root).as_posix(): new for path, new in result.moved.files.items()}

    contents = files()
    if originals is None:
        return
    with uninterrupted():
        models = {path: file.read_bytes() for path, file in result.models.items()}
        originals.write({**contents, **edited.edits, **models})
        result.written = sorted({*contents, *edited.edits, *models})
        if both := contents.keys() & edited.edits.keys():  # a script with its pins in its header
            moved = result.moved
            Originals(root, both).write({p: new for p, new in files().items() if p in both})
            result.moved = moved
