"""`harness check`: run the accepted release and the candidate now, and rule on each scenario."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.commands.choosing import Chosen, choose
from harness.commands.scenarios import load_work
from harness.commands.shipped import with_models
from harness.errors import HarnessError, UsageError, WorkError
from harness.gate import accepted, junit, last_check
from harness.gate.accepted import Accepted
from harness.gate.base import Base
from harness.gate.rulings import ruling_on, ruling_on_left_out, ruling_on_model
from harness.gate.sides import CandidateSource, starts_by_day, two_sides
from harness.gate.subject import Check
from harness.models.finding import models_of
from harness.models.locating import place_of
from harness.models.opening import handling_for
from harness.models.revision import read_models
from harness.models.served import ServedModels
from harness.models.subject import names_of
from harness.project import find_project
from harness.records import Document, Gate, Verdict
from harness.report.privacy import scrub
from harness.running import Scenario
from harness.stacks import Axis
from harness.study.code import files_of, source_digests
from harness.study.options import Options
from harness.study.pipeline import Study, joined, study
from harness.study.session import Session
from harness.study.sides import project_axis

# What stands for a pin in the bundled scenarios: the last release that runs the book's own code.
BUNDLED_RELEASE = "1.9.1"


@dataclass(frozen=True)
class CheckRequest:
    """What a check takes beyond the options of every run."""

    source: CandidateSource = field(default_factory=CandidateSource)
    accepted_file: Path | None = None
    junit_file: Path | None = None
    fail_on_deprecation: bool = False
    base: str | None = None  # the git revision whose code and pins are the old side
    data: Path | None = None  # rows for the saved models
    trust: bool = False


@dataclass
class Checked:
    document: Document  # safe to share
    verdict: Verdict
    root: Path  # where the scripts' paths start
    out: Path
    failure: HarnessError | None  # to end on once the results are shown


def check(paths: Sequence[Path], options: Options, request: CheckRequest) -> Checked:
    """Run the check, and write the reports and the JUnit file.

    Raises:
        HarnessError: No scenario was ruled on.
    """
    last_check.forget()
    project = find_project(paths)
    session = Session(project, replace(options, fresh=True))
    out = session.options.out_folder
    accepted_file = (request.accepted_file or project.root / accepted.NAME).resolve()
    last = last_check.LastCheck(
        last_check.FORMAT, str(project.root), str(out.resolve()), str(accepted_file)
    )
    last_check.remember(last)
    junit_file = junit.choose_file(request.junit_file, out)
    junit.write_failure(junit_file, "The check did not finish. Its log says why.")
    with session:
        known = accepted.read_accepted(accepted_file)
        checked = _check_in(session, paths, request, known)
        session.publish(checked.document)
    document = checked.document = scrub(checked.document)
    assert document.gate is not None
    junit.write_rulings(junit_file, document, document.gate)
    last.gate, last.shard = document.gate, document.shard
    last_check.remember(last)
    return checked


def _check_in(
    session: Session, paths: Sequence[Path], request: CheckRequest, known: Accepted
) -> Checked:
    project, spec = session.project, session.options.releases
    own = choose(session, paths)
    wants_models = _wants_models(session, own, bool(paths), request)
    own = replace(own, models=(own.models or models_of(project).files) if wants_models else ())
    work = load_work(session, own)
    pins, scenarios, is_bundled = work.pins, work.scenarios, work.chosen.is_bundled
    if is_bundled and request.base:
        raise UsageError("--base needs your scripts. Name them, or list them under `paths`.")
    if request.data and not own.models:
        raise UsageError("--data is for saved models, and none is checked. List them as `models`.")
    handling = handling_for(project, request.data, request.trust)
    root = scenarios[0].root if scenarios else project.root
    start = known.release or (BUNDLED_RELEASE if is_bundled else None)
    files = [model.shown for model in own.models]
    base = Base(session, request.base, scenarios, own.places, files) if request.base else None
    if base:
        then = read_models(project, base.revision, own.models if wants_models else None)
        asked = [name for each in then.shipped for name in (each.name, each.old_name)]
        base.take_models(then.copies, then.missing, asked, then.has_changed)
        axis = base.axis(request.source, start, own.is_found)
    else:
        by_day = starts_by_day(start, own.is_found, pins)
        axis = project_axis(session, pins, work.telling, by_day)
        axis = two_sides(session, axis, spec, request.source, start)
    if is_bundled:
        session.note("These are the bundled scenarios. Name your scripts to check them.")
    sources = _sources(root, scenarios)
    is_strict = request.fail_on_deprecation or project.settings.fail_on_deprecation
    subject = Check(session, scenarios, known, is_strict, base)
    done = study(subject, _set_apart(axis, known))
    axis, checks = done.axis, [subject.checks.get(t.scenario.name) for t in done.timelines]
    taken = done.verdict.outcomes
    if base and (then.shipped or then.unlisted):
        served = ServedModels(session, base, then, handling, known, taken)
        models = study(served, axis)
        checks += [served.checks.get(t.scenario.name) for t in models.timelines]
        done = joined(done, models)
    else:
        done = with_models(session, work, done, handling)
    document = done.document
    gate = Gate(baseline=axis.asked[0].label, candidate=axis.asked[-1].label, bundled=is_bundled)
    gate.base = request.base or ""
    gate.starts_on_a_day = bool(axis.asked[0].day) or axis.asked[0].release.is_absent
    document.notes += base.notes(document) if base else []
    for timeline, check, result in zip(done.timelines, checks, document.scenarios, strict=False):
        scenario = timeline.scenario
        if check is None:
            gate.rulings.append(ruling_on_left_out(result, scenario.model or scenario.path))
            continue
        gate.rulings.append(ruling_on(document, result, check))
        if result.name in sources and not scenario.model:
            gate.rulings[-1].sources = sources[result.name]
        elif gate.rulings[-1].pending:  # a test or a model, whose code was not known beforehand
            gate.rulings[-1].sources = source_digests(root, files_of(scenario))
    places = {name: place_of(model, root) for model, name in names_of(own.models, taken).items()}
    for result in document.scenarios[len(checks) :]:
        gate.rulings.append(ruling_on_model(document, result, places.get(result.name, ".")))
    document.gate = gate
    return Checked(document, done.verdict, root, session.options.out_folder, _failure(done, gate))


def _wants_models(session: Session, own: Chosen, is_named: bool, request: CheckRequest) -> bool:
    """The `models` setting always counts. A pull request is held to the models without it too."""
    options, project = session.options, session.project
    is_named = is_named or bool(options.modules or options.commands or options.pytest)
    is_asked = project.settings.models or request.data or (request.base and not is_named)
    is_wanted = bool(own.models or (is_asked and not options.bundled))
    if is_wanted and options.shard:
        if project.settings.models:
            raise UsageError("The `models` setting cannot be split into shards. Leave out --shard.")
        session.note("Saved models are not checked in a shard.")
        return False
    return is_wanted


def _sources(root: Path, scenarios: Sequence[Scenario]) -> dict[str, dict[str, str]]:
    return {each.name: source_digests(root, files_of(each)) for each in scenarios}


def _set_apart(axis: Axis, known: Accepted) -> Axis:
    """A build that calls itself like an accepted release needs a label of its own."""
    *others, candidate = axis.asked
    run_again = {entry.new for entry in known.accepted if entry.published}
    if candidate.release.published or candidate.label not in run_again:
        return axis
    return axis.asking([*others, replace(candidate, shares_version=True)])


def _failure(done: Study, gate: Gate) -> HarnessError | None:
    if not (incomplete := gate.having("incomplete")):
        return None
    kind = UsageError if isinstance(done.failure, UsageError) else WorkError
    return kind(f"{done.verdict.answer} {incomplete[0].scenario} {incomplete[0].summary}")
