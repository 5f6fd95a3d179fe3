"""Have the environments carry one model to the target, and hand it over only once it is proved."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import msgspec

from harness.compare import Comparer
from harness.errors import UsageError, WorkError
from harness.models import mlflow_folder
from harness.models.destinations import check_replaceable
from harness.models.files import read_model_file
from harness.models.reference import why_it_failed
from harness.models.timeline import ModelTimeline, Saved
from harness.records import Comparison
from harness.running.preload import Preload
from harness.stacks import Axis, Stack
from harness.study.session import Session
from harness.text import abridged, count

_PICKLE_SUFFIXES = (".pickle", ".pkl")
_FUNCTION = "it is a Python function, whose class is saved as code"


class _StageResult(msgspec.Struct):
    """What a stage in `probe.models.migration.stages` returns."""

    obstacle: str
    remarks: list[str] = []
    parts: int = 0
    answers: int = 0
    leaves: int = 0
    types: list[str] = []  # that skops does not trust by itself


def strict_timeline(session: Session, saved: Saved, axis: Axis) -> ModelTimeline:
    """Return one on which no tolerance in the settings can let a wrong model through."""
    runner = session.runner
    return ModelTimeline(saved, runner, Comparer({}, runner.array_folders), axis)


class Carrying:
    """The timeline's run on the target is the carried model's, if one could be built."""

    def __init__(self, session: Session, timeline: ModelTimeline, out: Path) -> None:
        self.timeline, self.out = timeline, out
        self.obstacle = ""
        self.proof = ""
        self.remarks: list[str] = []
        self._session = session
        (self._target,) = timeline.targets
        self._located, self._file = timeline.saved.opened.located, timeline.saved.opened.file
        self._work = Path(tempfile.mkdtemp(prefix="migration-", dir=session.runner.scratch))
        self._carried = self._work / "carried"
        self._types: list[str] = []
        name = self._located.path if self._located.folder else out
        self._is_skops = name.suffix.lower() == ".skops"
        self._compression = None  # "" for joblib without any, and None for a plain pickle
        if self._file.joblib and name.suffix.lower() not in (*_PICKLE_SUFFIXES, ".skops"):
            self._compression = (self._file.compression or "").removesuffix(".frame")

    def carry(self) -> None:
        timeline, reference = self.timeline, self.timeline.reference
        if self._is_skops and not self._file.is_skops:
            raise UsageError("--migrate writes a skops file only for one. End the name in .pkl.")
        check_replaceable(self._located, self.out, self._target.release)  # before the long wait
        keeps_pins = not self._session.options.release_day
        timeline.also_needed = lambda needs: mlflow_folder.with_listed(
            needs, self._located, self._target, keeps_pins
        )
        # What could not be asked where it was saved can be proved nowhere.
        unproved = [f"{name}: {why}" for name, why in reference.unasked.items()]
        unproved += [f"it {gap}" for gap in reference.gaps]
        if self._located.is_function or unproved:
            self.obstacle = _FUNCTION if self._located.is_function else unproved[0]
        elif self._file.native:
            shutil.copyfile(self._file.path, self._carried)
            self.proof = f"It is in {self._file.native}'s own format, and needed no rebuilding."
        else:
            self.obstacle = self._rebuild()
            if not self.obstacle:
                options = timeline.scenario.options
                files = [options["files"][0] | self._carried_file()]
                carried = replace(timeline.scenario, options={**options, "files": files})
                timeline.code_on = {self._target: carried}
        if self._located.folder and timeline.run(self._target).status == "ok" and not self.obstacle:
            self.obstacle = self._as_folder()

    def hand_over_if_proved(self, comparison: Comparison) -> None:
        """Put the model in its place, whole, unless `comparison` finds fault with its answers."""
        self.obstacle = self.obstacle or comparison.change or next(iter(comparison.gaps), "")
        if self.obstacle:
            return
        self.timeline.saved.opened.check_unchanged()
        check_replaceable(self._located, self.out, self._target.release)
        try:
            self.out.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".harness-", dir=self.out.parent) as staging:
                staged = Path(staging, "model")
                if self._located.folder:
                    shutil.copytree(self._work / "folder", staged)
                    if self.out.is_dir():
                        self.out.rmdir()
                else:
                    shutil.copyfile(self._carried, staged)
                staged.replace(self.out)
        except OSError as error:
            raise WorkError(f"Cannot write {self.out}: {error.strerror}.") from error

    def next_step(self) -> str:
        """Say what the user can do about the obstacle."""
        saved, target = self.timeline.original, self._target
        if self._located.is_function:
            return "Migrate the model files that it wraps, and save the function again with them."
        if "--data" in self.obstacle:
            return ""  # it says so itself
        steps = []
        if self.timeline.saved.opened.code.files:
            steps.append("if that part is your own, port it first with `harness upgrade`")
        if target.kept or self._located.pins_file:
            steps.append("move your other pins too, with --release-day or --to FILE")
        steps += ["name a nearer release with -r", f"fit it again on {target}"]
        return f"Next: {'; '.join(steps)}; or go on serving it with {saved}."

    def _rebuild(self) -> str:
        """Return what stands in the way, or nothing."""
        timeline, target = self.timeline, self._target
        (asked,), on_data = timeline.scenario.options["files"], timeline.reference.on_data
        given = {m["name"]: m["inputs"] for m in asked["models"] if m["name"] in on_data}
        form = {"compression": self._compression, "skops": self._is_skops}
        stages = (
            ("export", timeline.original, {"file": asked, "given": given}),
            ("rebuild", target, {"out": str(self._carried), **form}),
            ("prove", target, {"file": self._carried_file()}),
        )
        remarks = []
        for stage, stack, options in stages:
            report = self._stage(stack, {"stage": stage, **options})
            if report.obstacle:
                return abridged(report.obstacle).rstrip(".")
            remarks += report.remarks
            self._types += report.types
        if any(name.startswith("_harness") for name in read_model_file(self._carried).modules):
            return "it would need the harness in order to load"
        leaves = f", with a row for each of its {report.leaves:,} leaves" if report.leaves else ""
        self.remarks = remarks
        self.proof = (
            f"Read back in a new process, {count(report.parts, 'part')} gave the original's "
            f"answers in all {count(report.answers, 'check')}{leaves}. Half of the inputs played "
            "no part in rebuilding it."
        )
        return ""

    def _as_folder(self) -> str:
        """Return what keeps MLflow from serving the new folder, or nothing."""
        folder, run = self._work / "folder", self.timeline.run(self._target)
        mlflow_folder.assemble(self._located, self._carried, run, folder, self._types)
        version = run.packages.get("mlflow") or run.packages.get("mlflow-skinny")
        if version is None:
            self.remarks.append("The folder lists no MLflow, so none has loaded it.")
            return ""
        options: dict[str, object] = {"stage": "mlflow", "folder": str(folder)}
        report = self._stage(self._target, options, Preload((("mlflow.pyfunc", None),)))
        if report.obstacle:
            return f"MLflow {version} cannot serve it. {abridged(report.obstacle).rstrip('.')}"
        self.proof += f" MLflow {version} loads the folder."
        return ""

    def _stage(
        self, stack: Stack, own: dict[str, object], preload: Preload | None = None
    ) -> _StageResult:
        scenario = self.timeline.scenario
        self._session.progress.status(f"Migrating {scenario.name}: {own['stage']} on {stack}")
        options = {"definitions": scenario.options["definitions"], "work": str(self._work), **own}
        scenario = replace(
            scenario, entry="model_migration", options=options, preload=preload or scenario.preload
        )
        outcome = self.timeline.run_anywhere(scenario, stack)
        if not outcome.run.ran:
            raise WorkError(f"scikit-learn {stack} was not run. {outcome.run.reason}")
        if outcome.run.status != "ok":
            return _StageResult(why_it_failed(outcome.run))
        return msgspec.convert(outcome.result, _StageResult)

    def _carried_file(self) -> dict[str, object]:
        """It holds nothing but what the original held, which has passed the rule for names."""
        joblib = None if self._compression is None else "joblib"
        path = str(self._carried)
        return {"path": path, "joblib": joblib, "skops": self._is_skops, "trust": True}
