"""Load a model where it was saved, and settle the inputs and answers that releases are held to."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from harness.compare import describe_failure
from harness.environments import Needs
from harness.errors import UsageError, WorkError
from harness.models.feeding import feed, feed_whole
from harness.models.files import ModelFile, refusal
from harness.models.survey import Model, Packed, Settled
from harness.models.tables import Table, read_table
from harness.records import Run
from harness.releases import Release
from harness.running import Outcome, Runner, Scenario
from harness.text import count, listing, one_line

_ASK_FOR_DATA = "Give some of its inputs with --data FILE (CSV, Parquet or .npy)."


@dataclass
class Truth:
    release: Release
    scenario: Scenario  # asks any release the same questions
    outcome: Outcome
    models: list[Model]
    notes: list[str] = field(default_factory=list)


def check_not_refused(file: ModelFile, run: Run) -> None:
    if run.error and run.error.type == "RefusedNameError":
        raise refusal(file, run.error.message)


def survey(
    runner: Runner,
    file: ModelFile,
    scenario: Scenario,
    release: Release,
    stacks: Iterable[Needs],
    say: Callable[[str], None],
) -> tuple[Scenario, list[Model]]:
    """The scenario with the first of `stacks` that loads the file, and the models in it."""
    runs: list[Run] = []
    tried_stacks: set[Needs] = set()
    for needs in stacks:
        if needs in tried_stacks:
            continue
        tried_stacks.add(needs)
        attempt = replace(scenario, needs=needs)
        outcome = runner.run(attempt, release)
        run = outcome.run
        check_not_refused(file, run)
        if outcome.trouble:
            raise WorkError(f"scikit-learn {release} was not run. {outcome.trouble}")
        if run.status == "ok":
            return attempt, _usable(file, msgspec.convert(outcome.result, list[Model]))
        runs.append(run)
        if run.error and (run.error.missing_module or run.error.place):
            raise UsageError(f"{file.path} cannot be loaded. {_explained(run)}")
        if run.status == "timeout":
            break
        say(f"Trying other packages beside scikit-learn {release}")
    tried = [run for run in runs if run.ran] or runs
    why = (
        _explained(tried[0]) if tried else f"It needs Python 3.8, which {release} has no wheel for."
    )
    raise WorkError(
        f"{file.path} could not be loaded on scikit-learn {release}, so there is no truth to "
        f"compare with. {why} If you have the requirements that it was saved with, give them "
        "with --from FILE."
    )


def settle(
    runner: Runner, scenario: Scenario, release: Release, models: list[Model], data: Path | None
) -> Truth:
    unfitted = [model.name for model in models if model.is_unfitted]
    if len(unfitted) == len(models):
        raise UsageError(f"{unfitted[0]} was never fitted. Save it after calling `fit`.")
    models = [model for model in models if not model.is_unfitted]
    table = None
    if data is not None:
        names = [name for model in models for name in model.names or ()]
        table = read_table(
            data, names, all(model.kinds == ["text"] and model.flat for model in models)
        )
    fed, mismatches = _fed(table, models, runner.array_folders[0]) if table else ({}, {})
    candidates = {model.name: fed.get(model.name, []) + model.synthetic for model in models}
    if lacking := [name for name, found in candidates.items() if not found]:
        raise mismatches.get(lacking[0]) or UsageError(
            f"{lacking[0]} does not say what inputs it takes, so there is no verdict. "
            f"{_ASK_FOR_DATA}"
        )
    asked = [{"name": name, "candidates": found} for name, found in candidates.items()]
    outcome = runner.run(_asking(scenario, asked), release)
    if outcome.run.status != "ok":
        kind = UsageError if outcome.run.error and outcome.run.error.missing_module else WorkError
        raise kind(f"There is no truth to compare with. {_explained(outcome.run)}")

    settled = msgspec.convert(outcome.result, dict[str, Settled])
    on_data = [name for name, found in settled.items() if found.candidate < len(fed.get(name, []))]
    on_data = [name for name in on_data if settled[name].methods]
    if table is not None and not on_data:
        raise _rejected(runner, scenario, release, fed, mismatches, table)
    notes = _input_notes(table, [name for name in settled if name not in on_data])
    notes += [str(error) for name, error in mismatches.items() if name not in on_data]
    if table and table.names and any(not m.names and len(m.kinds) > 1 for m in models):
        notes.append("Where a model does not know its columns' names, they go by position.")
    if unfitted:
        notes.append(f"Left out, since never fitted: {listing(unfitted, 8)}.")
    questions = []
    for name, found in settled.items():
        problems = [f"{method} ({one_line(why, 200)})" for method, why in found.problems.items()]
        if not found.methods:
            raise UsageError(
                f"On {release}, where it was saved, {name} gave no usable answer to made-up "
                f"inputs, so there is no verdict: {problems[0]}. {_ASK_FOR_DATA}"
            )
        if problems:
            notes.append(f"Not compared, since it fails on {release} too: {name}.{problems[0]}.")
        if found.is_constant:
            notes.append(f"{name} gives every row the same answer, so this is a weak test of it.")
        inputs = candidates[name][found.candidate]
        questions.append({"name": name, "inputs": inputs, "methods": found.methods})
    return Truth(release, _asking(scenario, questions), outcome, models, notes)


def _usable(file: ModelFile, models: list[Model]) -> list[Model]:
    if usable := [model for model in models if model.methods]:
        return usable
    held = f"only {listing([model.name for model in models])}" if models else "no model"
    raise UsageError(f"{file.path} holds {held}: nothing that can predict or transform.")


def _asking(scenario: Scenario, models: Sequence[Mapping[str, object]]) -> Scenario:
    files = [{**scenario.options["file"], "models": models}]
    options = {"definitions": scenario.options["definitions"], "files": files, "strict": True}
    return replace(scenario, entry="model_answers", options=options)


def _fed(
    table: Table, models: list[Model], folder: Path
) -> tuple[dict[str, list[Packed]], dict[str, UsageError]]:
    """The table for each model that it fits, and why it does not fit the others."""
    fed, mismatches = {}, {}
    for model in models:
        try:
            fed[model.name] = feed(table, model, folder)
        except UsageError as error:
            mismatches[model.name] = error
            if model.is_custom:
                fed[model.name] = feed_whole(table, model, folder)
    if not fed:
        raise next(iter(mismatches.values()))
    return fed, mismatches


def _rejected(
    runner: Runner,
    scenario: Scenario,
    release: Release,
    fed: dict[str, list[Packed]],
    mismatches: dict[str, UsageError],
    table: Table,
) -> UsageError:
    """Ask again with nothing to fall back on, to learn what is wrong with the data."""
    name = next(iter(fed))
    outcome = runner.run(_asking(scenario, [{"name": name, "candidates": fed[name]}]), release)
    problems = outcome.result[name]["problems"] if outcome.result else {}
    why = one_line(next(iter(problems.values()), outcome.run.reason))
    return mismatches.get(name) or UsageError(
        f"On {release}, where it was saved, {name} does not accept {table.path}: "
        f"{why.rstrip('.')}. Give rows like those that it was fitted on."
    )


def _input_notes(table: Table | None, made_up: list[str]) -> list[str]:
    synthetic = "synthetic, made from what the model remembers of its training data"
    if table is None:
        return [f"The inputs are {synthetic}. Give real ones with --data."]
    rows = "the first " * table.is_cut + count(len(table.columns[0]), "row")
    notes = [f"The inputs are {rows} of {table.path.name}."]
    if made_up:
        notes.append(f"They do not fit {listing(made_up, 8)}, whose inputs are {synthetic}.")
    return notes


def _explained(run: Run) -> str:
    if run.error and run.error.missing_module:
        return run.reason
    where = f" (at {run.error.place})" if run.error and run.error.place else ""
    if not run.ran:
        return one_line(run.reason)
    return (
        f"On {run.release} with Python {run.python} it {describe_failure(run).rstrip('.')}{where}."
    )
