"""`harness model`: does this saved model still answer the same?"""

import glob
import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from harness.commands.options import Options
from harness.commands.scenarios import pinned_release, with_pins
from harness.commands.session import Session
from harness.compare import Comparer
from harness.environments import Needs
from harness.errors import HarnessError, UnavailableError, UsageError, WorkError
from harness.explain.budget import Budget
from harness.models import stacks, summary
from harness.models.code import OwnCode, find_own_code
from harness.models.files import ModelFile, read_model_file, refuse_untrusted
from harness.models.scenario import model_scenario, saving_release
from harness.models.timeline import ModelTimeline
from harness.models.truth import Truth, settle, survey
from harness.project import Project, find_project, read_pins
from harness.records import Change, Document, ScenarioResult
from harness.releases import Release
from harness.running import Scenario


@dataclass(frozen=True)
class ModelRequest:
    file: Path
    data: Path | None = None
    saved_with: str | None = None
    code: Path | None = None  # the script, notebook or folder that has the model's own classes
    trust: bool = False


@dataclass(frozen=True)
class ModelResult:
    document: Document
    out: Path
    has_changed: bool  # on a release that was asked for
    failure: HarnessError | None  # if nothing changed, but not everything was compared


def check_model(request: ModelRequest, options: Options = Options()) -> ModelResult:  # noqa: B008
    """Compare the model's answers on each release with those where it was saved, and report.

    Raises:
        HarnessError: The input is wrong, or the original answers could not be had.
    """
    _check_paths(request, options)
    before = _signature(request.file)
    file = read_model_file(request.file)
    project, code = _find_code(file, request)
    if not request.trust:
        refuse_untrusted(file, code.holds)
    if not file.may_hold_model:
        raise UsageError(f"{file.path} is a pickle, but holds no model, only plain data.")

    with Session(project, options) as session:
        catalogue, out = session.catalogue, session.options.out_folder
        original = saving_release(file, catalogue, request.saved_with)
        asked = catalogue.select(session.options.releases or "latest")
        requirements = summary.requirements_file(out, file.path)
        session.progress.say(f"Loading {file.path.name} on scikit-learn {original}, its own.")
        truth = _find_truth(session, file, code, original, request)
        comparer = Comparer(project.settings.tolerances, session.runner.array_folders)
        timeline = ModelTimeline(file, truth, session.runner, comparer)
        session.runner.map(timeline.run, reversed(asked))
        changes = _changes(session, timeline)
        shown = sorted({*asked, *timeline.releases})
        verdicts = {r: timeline.cells(r) for r in shown if r != original or r in asked}
        if _signature(request.file) != before:
            raise WorkError(f"{file.path} changed while the releases were reading it. Run again.")

        result = ScenarioResult(name=truth.scenario.name, changes=changes, notes=truth.notes)
        result.title = f"The saved model {file.path.name}"
        result.command = _command(request, session.options)
        result.runs = [timeline.run(release) for release in shown]
        between = catalogue.between(shown[0], shown[-1])
        result.inferred = [release.version for release in between if release not in shown]
        result.saved_models = list(itertools.chain(*verdicts.values()))
        notes = [
            summary.headline(file, original, asked, verdicts),
            *summary.by_release(asked, verdicts),
            *summary.safe_range(original, verdicts, catalogue),
            f"The packages of the original environment are pinned in {requirements.name}, "
            "beside the report.",
        ]
        document = session.document("model", sorted({original, *asked}))
        document.notes, document.scenarios = notes + catalogue.notes, [result]
        session.publish(document)
        summary.write_requirements(requirements, truth.outcome.run)
    has_changed = any(summary.has_changed(verdicts[release]) for release in asked)
    is_same = not file.has_more and all(summary.is_same(verdicts[release]) for release in asked)
    is_whole = has_changed or is_same
    return ModelResult(document, out, has_changed, None if is_whole else WorkError(notes[0]))


def _check_paths(request: ModelRequest, options: Options) -> None:
    if options.shard:
        raise UsageError("One model cannot be split into shards. Leave out --shard.")
    for option, path in (("--data", request.data), ("--code", request.code)):
        if path is not None and not path.exists():
            raise UsageError(f"{path} does not exist. Check the path after {option}.")
    target = options.json_file
    for path in (request.file, request.data, request.code):
        if path and target and path.exists() and target.exists() and target.samefile(path):
            raise UsageError(f"--json would overwrite {path}. Give it another name.")


def _signature(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if os.path.isfile(path) else None


def _find_code(file: ModelFile, request: ModelRequest) -> tuple[Project, OwnCode]:
    """A model is often kept outside its project, so the working directory's is searched too."""
    given = request.code and request.code.resolve()
    project = find_project([given or file.path])
    code = find_own_code(file, project, given)
    if not code.files and given is None:
        here = find_project([])
        if here.root != project.root and (found := find_own_code(file, here, None)).files:
            project, code = here, found
    large = [path.resolve() for path in (request.file, request.data) if path is not None]
    inside = [path.relative_to(project.root) for path in large if project.root in path.parents]
    exclude = (*project.settings.exclude, *("/" + glob.escape(p.as_posix()) for p in inside))
    return Project(project.root, msgspec.structs.replace(project.settings, exclude=exclude)), code


def _find_truth(
    session: Session, file: ModelFile, code: OwnCode, original: Release, request: ModelRequest
) -> Truth:
    options, runner = session.options, session.runner
    pins = read_pins(session.project, options.pins_file)
    scenario = model_scenario(
        file,
        code,
        session.project,
        pins,
        extra=options.extra,
        trust=request.trust,
        scratch=runner.scratch,
    )
    is_pinned = bool(options.pins_file) or pinned_release(session, pins) == original
    pinned = with_pins(session, scenario, pins, original if is_pinned else None)
    scenario, models = survey(
        runner,
        file,
        scenario,
        original,
        _stacks(session, file, pinned, original),
        session.progress.status,
    )
    truth = settle(runner, scenario, original, models, request.data)
    if len(file.facts.versions) > 1:
        listed = ", ".join(sorted(file.facts.versions))
        truth.notes.append(
            f"Its parts record several releases ({listed}). The newest is the truth."
        )
    if file.has_more:
        truth.notes.append("More follows the first pickle in the file, and was not read.")
    return truth


def _stacks(
    session: Session, file: ModelFile, scenario: Scenario, release: Release
) -> Iterator[Needs]:
    """The project's own pins first, if they are for this release."""
    yield from scenario.needs_on.values()
    try:
        yield from stacks.candidates(file, release, scenario.needs, session.runner.environments)
    except UnavailableError as error:
        raise WorkError(
            f"The environment that saved {file.path} cannot be built. {error}"
        ) from error


def _changes(session: Session, timeline: ModelTimeline) -> list[Change]:
    def budget() -> Budget:
        return Budget.for_runs_of(timeline.run_seconds, session.project.settings.explain_budget)

    if session.options.explain:
        session.progress.status("Finding the exact releases")
        timeline.narrow(session.catalogue, budget())
    found = list(timeline.changes())
    for _, change in found:
        if change.severity == "equivalent":  # whatever consumes a model's answers sees the flip
            change.severity = "values"
    if session.options.explain:
        stable = [each for each in found if each[1].severity != "unstable"]
        say = session.progress.status
        session.runner.map(lambda each: timeline.explain(*each, budget(), say), stable)
    return [change for _, change in found]


def _command(request: ModelRequest, options: Options) -> list[str]:
    given = {"--data": request.data, "--saved-with": request.saved_with, "--code": request.code}
    pairs = [*given.items(), ("--from", options.pins_file), *(("--with", x) for x in options.extra)]
    words = [str(word) for pair in pairs if pair[1] is not None for word in pair]
    return ["harness", "model", str(request.file), *words, *["--trust"] * request.trust]
