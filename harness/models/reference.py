"""Settle the inputs and the answers that other stacks are held to, where the model was saved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from harness.compare import describe_failure
from harness.environments import Needs
from harness.errors import UsageError, WorkError
from harness.models.files import ModelFile, refusal
from harness.models.inputs import as_inputs, whole_table_as_inputs
from harness.models.opening import Handling
from harness.models.survey import Model, Packed, Settled
from harness.models.tables import Table, read_table
from harness.probe.models.parts import METHODS
from harness.records import Run
from harness.releases import Release
from harness.running import Outcome, Runner, Scenario
from harness.text import abridged, count, listing

_ASK_FOR_DATA = "Give some of its inputs with --data FILE (CSV, Parquet or .npy)."


class NoAnswerError(UsageError):
    """The file loads, and its model answers none of the inputs."""


@dataclass
class Reference:
    """The answers of a file's models where it was saved, and the questions behind them."""

    release: Release
    scenario: Scenario  # asks any stack the same questions
    outcome: Outcome
    models: list[Model]  # those that answered
    on_data: list[str]  # of those, the ones that were given the user's data
    unasked: dict[str, str]  # why each of the other models has no answers
    notes: list[str]
    gaps: list[str]  # what else was not seen, worded to follow the file's name
    needs_elsewhere: Needs = field(default_factory=Needs)  # without the original's versions


def check_not_refused(file: ModelFile, run: Run) -> None:
    if run.error and run.error.type == "RefusedNameError":
        raise refusal(file, run.error.message)


def settle(
    runner: Runner, scenario: Scenario, release: Release, every: list[Model], handling: Handling
) -> Reference:
    """Find inputs for each model. One that has none leaves a gap, unless its holder calls it."""
    unfitted = [model.name for model in every if model.is_unfitted]
    if len(unfitted) == len(every):
        raise UsageError(f"{unfitted[0]} was never fitted. Save it after calling `fit`.")
    models = [model for model in every if not model.is_unfitted]
    outer = [model for model in models if not model.is_inner]
    table = _table(handling.data, outer)
    from_data, mismatches = (
        _data_by_model(table, outer, runner.array_folders[0]) if table else ({}, {})
    )
    if mismatches and not from_data and not handling.is_data_optional:
        raise next(iter(mismatches.values()))
    candidates = {model.name: from_data.get(model.name, []) + model.synthetic for model in models}
    positions = {model.name: model.position for model in models}
    asked = [
        {"name": name, "position": positions[name], "candidates": found, "is_varied": True}
        for name, found in candidates.items()
        if found
    ]
    outcome = runner.run(_asking(scenario, asked), release)
    if outcome.run.status != "ok":
        kind = UsageError if outcome.run.error and outcome.run.error.missing_module else WorkError
        raise kind(f"The original gave no answers to compare with. {why_it_failed(outcome.run)}")

    settled = msgspec.convert(outcome.result, dict[str, Settled])
    answering = {name: found for name, found in settled.items() if found.methods}
    on_data = [
        name for name, found in answering.items() if found.candidate < len(from_data.get(name, []))
    ]
    if table is not None and not on_data and not handling.is_data_optional:
        raise _rejected(runner, scenario, release, from_data, mismatches, table)
    unasked = _unasked(models, settled)
    if not any(model.name in answering for model in outer):
        name = outer[0].name
        why = f"On {release}, where it was saved, {name} has no verdict: {unasked[name]}."
        raise mismatches.get(name) or NoAnswerError(why)

    made_up = [m.name for m in outer if m.name in answering and m.name not in on_data]
    notes = _input_notes(table, made_up)
    notes += [str(error) for name, error in mismatches.items() if name not in on_data]
    if table and table.names and any(not m.names and len(m.kinds) > 1 for m in outer):
        notes.append("Where a model does not know its columns' names, they go by position.")
    if unfitted:
        notes.append(f"Left out, since never fitted: {listing(unfitted, 8)}.")
    gaps, questions = [], []
    for name, found in answering.items():
        notes += _answer_notes(name, found, release, is_private=name in on_data)
        gaps += [f"answers {name}.{each} differently each time" for each in found.unsteady]
        inputs = candidates[name][found.candidate]
        usual = {"inputs": inputs, "methods": found.methods}
        questions.append({"name": name, "position": positions[name], **usual, "more": found.more})
    kept = [model for model in models if model.name in answering]
    return Reference(
        release, _asking(scenario, questions), outcome, kept, on_data, unasked, notes, gaps
    )


def _table(data: Path | None, models: list[Model]) -> Table | None:
    if data is None:
        return None
    names = [name for model in models for name in model.names or ()]
    return read_table(data, names, any(model.kinds == ["text"] and model.flat for model in models))


def _unasked(models: list[Model], settled: dict[str, Settled]) -> dict[str, str]:
    called = {f"{name}/{path}" for name, found in settled.items() for path in found.called}
    reasons = {}
    for model in models:
        found = settled.get(model.name)
        if model.name in called or (found and found.methods):
            continue
        if not model.methods:
            why = "it has no method that the harness knows how to call"
        elif found is None:
            why = f"it does not say what inputs it takes. {_ASK_FOR_DATA}"
        elif found.unsteady:
            why = "its answers differ from one call to the next"
        else:
            method, problem = next(iter(found.problems.items()))
            why = (
                f"it gave no usable answer to made-up inputs: {method} "
                f"({abridged(problem)}). {_ASK_FOR_DATA}"
            )
        reasons[model.name] = why.rstrip(".")
    return reasons


def _answer_notes(name: str, found: Settled, release: Release, is_private: bool) -> list[str]:
    """An error's message may quote a row of the user's, and then only its type is told."""
    notes = []
    for method, why in found.problems.items():
        if method in METHODS:
            told = why.partition(":")[0] if is_private else abridged(why)
            notes.append(
                f"Not compared, since it fails on {release} too: {name}.{method} ({told})."
            )
    if found.is_constant:
        notes.append(f"{name} gives every row the same answer, so this is a weak test of it.")
    return notes


def _asking(scenario: Scenario, models: Sequence[Mapping[str, object]]) -> Scenario:
    files = [{**scenario.options["file"], "models": models}]
    options = {"definitions": scenario.options["definitions"], "files": files, "strict": True}
    return replace(scenario, entry="model_answers", options=options)


def _data_by_model(
    table: Table, models: list[Model], folder: Path
) -> tuple[dict[str, list[Packed]], dict[str, UsageError]]:
    """Return the table for each model that it fits, and why it does not fit the others."""
    from_data, mismatches = {}, {}
    for model in models:
        try:
            from_data[model.name] = as_inputs(table, model, folder)
        except UsageError as error:
            mismatches[model.name] = error
            if model.is_custom:
                from_data[model.name] = whole_table_as_inputs(table, model, folder)
    return from_data, mismatches


def _rejected(
    runner: Runner,
    scenario: Scenario,
    release: Release,
    from_data: dict[str, list[Packed]],
    mismatches: dict[str, UsageError],
    table: Table,
) -> UsageError:
    """Ask again with nothing to fall back on, to learn what is wrong with the data."""
    name = next(iter(from_data))
    outcome = runner.run(
        _asking(scenario, [{"name": name, "candidates": from_data[name]}]), release
    )
    problems = outcome.result[name]["problems"] if outcome.result else {}
    why = abridged(next(iter(problems.values()), outcome.run.reason))
    return mismatches.get(name) or NoAnswerError(
        f"On {release}, where it was saved, {name} does not accept {table.path}: "
        f"{why.rstrip('.')}. Give rows like those that it was fitted on."
    )


def _input_notes(table: Table | None, made_up: list[str]) -> list[str]:
    synthetic = "synthetic, made from what the model remembers of its training data"
    if table is None:
        return [f"The inputs are {synthetic}. Give real ones with --data."]
    rows = count(len(table.columns[0]), "row")
    if table.is_cut:
        rows = f"the first {rows}"
    without = ", without its row of totals" if table.has_total else ""
    notes = [f"The inputs are {rows} of {table.path.name}{without}."]
    if made_up:
        notes.append(f"They do not fit {listing(made_up, 8)}, whose inputs are {synthetic}.")
    return notes


def why_it_failed(run: Run) -> str:
    if run.error and run.error.missing_module:
        return run.reason
    where = f" (at {run.error.place})" if run.error and run.error.place else ""
    if not run.ran:
        return abridged(run.reason)
    return (
        f"On {run.release} with Python {run.python} it {describe_failure(run).rstrip('.')}{where}."
    )
