"""`harness model`: do these saved models still answer the same, and can one be carried over?"""

import glob
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from harness.errors import HarnessError, UsageError, WorkError
from harness.models import summary
from harness.models.destinations import destinations, is_same_file
from harness.models.finding import models_of
from harness.models.locating import Located, locate
from harness.models.migration import Migration, Row
from harness.models.opening import Handling, handling_for
from harness.models.subject import Gathered, SavedModels, gather
from harness.models.targets import choose_targets, only_target
from harness.project import Project, find_project
from harness.records import Document
from harness.stacks import Axis
from harness.study.options import Options
from harness.study.pipeline import Study, study
from harness.study.session import Session


@dataclass(frozen=True)
class ModelRequest:
    paths: Sequence[Path]  # files and folders; none for the project's own
    handling: Handling = Handling()  # noqa: RUF009
    migrate: Path | None = None


@dataclass(frozen=True)
class ModelResult:
    document: Document
    out: Path
    has_changed: bool  # on a stack that was asked for; with `migrate`, one was not written
    failure: HarnessError | None  # if nothing changed, but not everything was compared
    rows: Sequence[Row] = ()  # for the migration of several models


def check_model(request: ModelRequest, options: Options = Options()) -> ModelResult:  # noqa: B008
    """Compare each model's answers on the targets with those where it was saved, and report.

    Raises:
        HarnessError: The input is wrong, or no original answers could be had.
    """
    files = locate(request.paths) if request.paths else _of_project()
    outs, rows = _checked_paths(files, request, options), []
    with Session(_project(files, request.handling), options) as session:
        gathered = gather(session, files, _with_setting(session.project, request))
        if not gathered.saved:
            failures = list(gathered.failures.values())
            raise failures[0] if failures else UsageError("None of the files is a model.")
        out = session.options.out_folder
        references = [saved.reference for saved in gathered.saved]
        pins = {summary.requirements_file(out, t.scenario.name): t.outcome.run for t in references}
        axis = choose_targets(session, gathered.saved)
        if request.migrate is None:
            done = _compare(session, gathered, axis)
            for result, saved in zip(done.document.scenarios, gathered.saved, strict=False):
                result.command = _command(saved.opened.located, request.handling, options)
            where = next(iter(pins)).name if len(pins) == 1 else "NAME-requirements.txt"
            done.document.notes.append(
                f"The packages of the original environment are pinned in {where}, "
                "beside the report."
            )
        else:
            files_of_pins = {
                each.scenario.name: summary.requirements_file(out, f"{each.scenario.name}-migrated")
                for each in references
            }
            done, subject = _migrate(session, gathered, axis, outs)
            rows = subject.rows() if len(outs) > 1 else []
            written = [name for name, own in subject.carried.items() if not own.obstacle]
            for name in written:
                timeline = subject.timelines[name]
                pins[files_of_pins[name]] = timeline.run(timeline.targets[0])
            if written:
                where = "NAME-migrated-requirements.txt" if rows else files_of_pins[written[0]].name
                done.document.notes.append(
                    f"The packages are pinned in {where}, beside the report."
                )
        document, verdict = done.document, done.verdict
        if len({reference.release for reference in references}) == 1:
            document.releases = [stack.label for stack in done.timelines[0].axis.asked]
        verdict.answer, verdict.detail = document.notes[0], ""
        session.publish(document)
        for file, run in pins.items():
            summary.write_requirements(file, run)
    if verdict.status == "changed":
        return ModelResult(document, out, True, None, rows)
    failure = WorkError(verdict.answer) if verdict.having("incomplete") else None
    return ModelResult(document, out, False, done.failure or failure, rows)


def _compare(session: Session, gathered: Gathered, axis: Axis) -> Study:
    subject = SavedModels(session, gathered)
    done = study(subject, axis)
    timelines = list(subject.timelines.values())
    if len(timelines) == 1 and not gathered.failures:
        (only,) = timelines
        notes = [summary.headline(only), *summary.by_release(only), *summary.safe_range(only)]
    else:
        notes = [summary.headline_of_several(timelines, len(gathered.failures))]
        for each in timelines:
            details = [] if summary.is_safe(each) else summary.by_release(each)
            notes.append(" ".join([summary.headline(each), *details]))
    done.document.notes[:0] = notes
    return done


def _migrate(
    session: Session, gathered: Gathered, axis: Axis, outs: dict[Located, Path]
) -> tuple[Study, Migration]:
    target = only_target(axis)
    if any(target.release == saved.reference.release for saved in gathered.saved):
        axis = axis.asking([target.after(target)])
    subject = Migration(session, gathered, outs)
    done = study(subject, axis)
    done.document.notes[:0] = subject.notes()
    return done, subject


def _of_project() -> list[Located]:
    project = find_project([])
    if not (files := models_of(project).files):
        raise UsageError(
            f"No saved model was found in {project.root}. Name a file or a folder, or list them "
            "as `models` under [tool.harness] in pyproject.toml."
        )
    return files


def _with_setting(project: Project, request: ModelRequest) -> Handling:
    """The `data` setting is for the project's models, and a file that is named may be another."""
    if request.handling.data or not project.settings.data:
        return request.handling
    data = handling_for(project).data
    return replace(request.handling, data=data, is_data_optional=bool(request.paths))


def _checked_paths(
    files: Sequence[Located], request: ModelRequest, options: Options
) -> dict[Located, Path]:
    """Return where each model is migrated to, if any is."""
    handling = request.handling
    if options.shard:
        raise UsageError("Models cannot be split into shards. Leave out --shard.")
    for option, path in (("--data", handling.data), ("--code", handling.code)):
        if path is not None and not path.exists():
            raise UsageError(f"{path} does not exist. Check the path after {option}.")
    others = (handling.data, handling.code, options.pins_file, options.target_file)
    inputs = [*(each.path for each in files), *filter(None, others)]
    target = options.json_file
    for path in filter(None, [*inputs, request.migrate]):
        if target and is_same_file(target, path):
            raise UsageError(f"--json would overwrite {path}. Give it another name.")
    return destinations(files, request.paths, request.migrate, inputs) if request.migrate else {}


def _project(files: Sequence[Located], handling: Handling) -> Project:
    """The models and the data are read where they lie, so no view of the project holds them."""
    # The requirements in an MLflow folder are the model's, and do not make it a project.
    places = [each.folder.resolve().parent if each.folder else each.path for each in files]
    project = find_project([handling.code] if handling.code else places)
    large = [path.resolve() for path in (*(each.path for each in files), handling.data) if path]
    inside = [path.relative_to(project.root) for path in large if project.root in path.parents]
    exclude = (*project.settings.exclude, *("/" + glob.escape(p.as_posix()) for p in inside))
    return Project(project.root, msgspec.structs.replace(project.settings, exclude=exclude))


def _command(located: Located, handling: Handling, options: Options) -> list[str]:
    given = {"--data": handling.data, "--saved-with": handling.saved_with, "--code": handling.code}
    pairs = [*given.items(), ("--from", options.pins_file), *(("--with", x) for x in options.extra)]
    words = [str(word) for pair in pairs if pair[1] is not None for word in pair]
    trust = ["--trust"] if handling.trust else []
    return ["harness", "model", str(located.shown), *words, *trust]
