"""Find the environment that saved a model file: the only one whose answers can be the reference."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

import msgspec

from harness.environments import Needs
from harness.errors import UnavailableError, UsageError, WorkError
from harness.models import stacks
from harness.models.opening import Handling, NoModelError, Opened
from harness.models.reference import (
    NoAnswerError,
    Reference,
    check_not_refused,
    settle,
    why_it_failed,
)
from harness.models.scenario import model_scenario, saving_release
from harness.models.survey import Model
from harness.project import Pins, read_pins
from harness.records import Run
from harness.releases import Release
from harness.running import Outcome, Scenario
from harness.study.baseline import own_release, release_on, stack_of
from harness.study.session import Session
from harness.text import listing

_ADVICE = "If you have the requirements that it was saved with, give them with --from FILE."


def find_reference(session: Session, opened: Opened, handling: Handling, name: str) -> Reference:
    """Return the model's answers in the first stack that can have written it, and loads it.

    Raises:
        HarnessError: There is no such stack, or no inputs that the model answers.
    """
    file, located, runner = opened.file, opened.located, session.runner
    said = None if file.facts.versions else located.release or _any_release(session, opened)
    release = saving_release(file, session.catalogue, handling.saved_with or said)
    session.progress.say(f"Loading {located.shown.name} on scikit-learn {release}, its own.")
    pins, is_pinned = _pins(session, opened, release)
    scenario = scenario_for(session, opened, handling, name, pins)
    pinned = stack_of(session, release, pins).needs(scenario.needs) if is_pinned else None
    loaded, models, run = _survey(session, opened, scenario, release, pinned)
    try:
        reference = settle(runner, loaded, release, models, handling)
    except NoAnswerError as error:
        reference = _with_later_libraries(session, opened, handling, loaded, release, run, error)
    reference.needs_elsewhere = scenario.needs
    if located.is_function:  # its class is saved as code, which only that Python reads
        reference.needs_elsewhere = replace(scenario.needs, kept_python=run.python)
    if len(file.facts.versions) > 1:
        listed = ", ".join(sorted(file.facts.versions))
        reference.notes.append(
            f"Its parts record several releases ({listed}). It is compared with the newest."
        )
    if file.has_more:
        reference.notes.append("More follows the first pickle in the file, and was not read.")
        reference.gaps.append("holds more than one pickle. Save them as one list")
    return reference


def scenario_for(
    session: Session, opened: Opened, handling: Handling, name: str, pins: Pins
) -> Scenario:
    """Return the scenario that loads the file and says what it holds."""
    located = opened.located
    scenario = model_scenario(
        opened.file,
        opened.code,
        opened.project,
        pins,
        extra=session.options.extra,
        trust=handling.trust,
        scratch=session.runner.scratch,
        function=located.folder if located.is_function else None,
    )
    scenario = replace(scenario, name=name, title=f"The saved model {located.shown.name}")
    return opened.home.as_run(scenario) if opened.home else scenario


def _any_release(session: Session, opened: Opened) -> str | None:
    """A booster alone does not depend on scikit-learn, so any release that goes with it will do."""
    file, located = opened.file, opened.located
    if file.refers_to("sklearn.") or not (file.has_model_parts or located.is_function):
        return None
    if located.pins_file and (pinned := read_pins(opened.project, located.pins_file).scikit_learn):
        return pinned
    exact = ((name, text.strip("=.*")) for name, text in file.writers.items() if "==" in text)
    days = [session.runner.environments.day_of(name, version) for name, version in exact]
    day = max(filter(None, days), default=None)
    if day is None and (
        pinned := (opened.home.pins if opened.home else read_pins(opened.project)).scikit_learn
    ):
        return pinned
    known = session.catalogue.known
    return (release_on(known, day, session) if day else known[-1]).version


def _pins(session: Session, opened: Opened, release: Release) -> tuple[Pins, bool]:
    """Return the pins that go with the file, and whether they are for the release that saved it."""
    located, given = opened.located, session.options.pins_file
    is_setting = given == session.project.root / (session.project.settings.from_ or "")
    if given is not None and not is_setting and opened.home is None:
        return read_pins(opened.project, given), True
    if located.pins_file is not None:
        pins = read_pins(opened.project, located.pins_file)
        return msgspec.structs.replace(pins, python=located.python or pins.python), True
    pins = opened.home.pins if opened.home else read_pins(opened.project, given)
    # Pins that were given as the target would only be compared with themselves.
    target = session.options.target_file
    is_target = bool(target and pins.file and target.resolve() == pins.file.resolve())
    return pins, own_release(session, pins) == release and not is_target


def _survey(
    session: Session, opened: Opened, scenario: Scenario, release: Release, pinned: Needs | None
) -> tuple[Scenario, list[Model], Run]:
    """Return the scenario with the first stack that loads the file, its models, and that run."""
    file, runs = opened.file, list[Run]()
    tried: set[Needs] = set()
    for needs in _stacks(session, opened, scenario, release, pinned):
        if needs in tried:
            continue
        tried.add(needs)
        attempt = replace(scenario, needs=needs)
        outcome = session.runner.run(attempt, release)
        run = outcome.run
        check_not_refused(file, run)
        if outcome.trouble:
            raise WorkError(f"scikit-learn {release} was not run. {outcome.trouble}")
        if (models := _models_read(opened, outcome)) is not None:
            return attempt, models, run
        runs.append(run)
        if run.error and (run.error.missing_module or run.error.place):
            raise UsageError(f"{file.path} cannot be loaded. {why_it_failed(run)}")
        if run.status == "timeout":
            break
        session.progress.status(f"Trying other packages beside scikit-learn {release}")
    runs = [run for run in runs if run.ran] or runs
    if not runs:
        why = f"It needs Python 3.8, which {release} has no wheel for."
    elif runs[0].status == "ok":
        why = f"It was not written by {listing(stacks.misreaders(file, runs[0].packages))}."
    else:
        why = why_it_failed(runs[0])
    raise WorkError(
        f"{file.path} could not be loaded on scikit-learn {release}, so there is nothing to "
        f"compare with. {why} {_ADVICE}"
    )


def _stacks(
    session: Session, opened: Opened, scenario: Scenario, release: Release, pinned: Needs | None
) -> Iterator[Needs]:
    """The pins come first, if they are for this release."""
    file = opened.file
    if pinned is not None:
        yield stacks.with_writers(file, pinned)
    try:
        yield from stacks.candidates(file, release, scenario.needs, session.runner.environments)
    except UnavailableError as error:
        raise WorkError(
            f"The environment that saved {file.path} cannot be built. {error}"
        ) from error


def _with_later_libraries(
    session: Session,
    opened: Opened,
    handling: Handling,
    loaded: Scenario,
    release: Release,
    run: Run,
    error: NoAnswerError,
) -> Reference:
    """A library of the release's day often does not work with it yet, though it loads the file."""
    later = stacks.later_libraries(opened.file, loaded.needs, run.packages)
    if later is None:
        raise error
    attempt = replace(loaded, needs=later)
    outcome = session.runner.run(attempt, release)
    if (models := _models_read(opened, outcome)) is not None:
        with contextlib.suppress(NoAnswerError):
            return settle(session.runner, attempt, release, models, handling)
    raise UsageError(f"{error} Or else another version of a library saved it. {_ADVICE}")


def _models_read(opened: Opened, outcome: Outcome) -> list[Model] | None:
    """Return the models that a survey found, or None if its stack cannot have written the file."""
    if outcome.run.status != "ok" or stacks.misreaders(opened.file, outcome.run.packages):
        return None
    models = msgspec.convert(outcome.result, list[Model])
    if any(model.methods for model in models):
        # What has learned nothing and answers nothing, such as a splitter, is no model.
        return [model for model in models if model.methods or model.has_learned]
    held = f"only {listing([model.name for model in models])}" if models else "no model"
    kind = UsageError if any(model.has_learned for model in models) else NoModelError
    raise kind(f"{opened.file.path} holds {held}: nothing that can predict or transform.")
