"""Word the common comparison for one model of a file, as a cell of `saved_models`."""

import dataclasses
from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from harness.compare import Comparer, describe_failure
from harness.compare.summaries import of_differences
from harness.compare.tolerance import is_ignored
from harness.probe.models import LOADED
from harness.records import Run, SavedModelCell, key_of
from harness.running.executor import OUT_OF_MEMORY
from harness.text import abridged

WORDS = {
    "same": "same",
    "differs": "loads but differs",
    "fails in use": "loads but fails in use",
    "does not load": "does not load",
    "not run": "no verdict",
}


class ModelError(NamedTuple):
    method: str  # or "load"
    message: str
    where: str | None  # the step's path; in loading, the class that was being built
    rows: str | None  # the title of the inputs, unless they are the usual ones


def part_of(run: Run, key: str, name: str | None = None) -> Run:
    """Return the run with only the values of the model `key`, which is renamed to `name`."""
    values, about = {}, {}
    for value, found in run.about.items():
        if found.call and found.call.rpartition(".")[0] == key:
            renamed, call = ((name or key) + text[len(key) :] for text in (value, found.call))
            values[renamed], about[renamed] = run.values[value], replace(found, call=call)
    return replace(run, values=values, about=about)


def for_answers(comparer: Comparer) -> Comparer:
    """Whatever consumes a model's answers sees a flipped sign or a renumbered cluster."""
    return comparer.with_rules(dataclasses.replace(comparer.rules, minds_basis=True))


def _sides(reference: Run, run: Run, names: Collection[str]) -> tuple[Run, Run]:
    """Keep only these answers. Another question or another model may have ended a run."""

    def only(side: Run) -> Run:
        values, about = ({name: each[name] for name in names} for each in (side.values, side.about))
        return replace(side, status="ok", error=None, values=values, about=about)

    return only(reference), only(run)


def first_error(run: Run, among: Collection[str] | None = None) -> ModelError | None:
    """Return the first error in one model's part of a run: in loading, or `among` these calls."""
    for name, about in run.about.items():
        if about.call and name == f"{about.call}/error":
            method = about.call.rpartition(".")[2]
            if among is None or method == "load" or about.call in among:
                step, rows = (run.values.get(f"{about.call}/{part}") for part in ("step", "rows"))
                return ModelError(method, run.values[name], step, rows)
    return None


def judge(model: str, reference: Run, run: Run, comparer: Comparer) -> SavedModelCell:
    """Both runs are the `part_of` this model."""
    cell = SavedModelCell(model, reference.release, run.release, "not run")
    answers = [
        name
        for name, about in reference.about.items()
        if about.role != "diagnostic"
        and not is_ignored(key_of(name, about), comparer.rules.overrides)
    ]
    error = first_error(run, answers)
    if not run.ran or run.status == "timeout" or run.reason == OUT_OF_MEMORY:
        cell.detail = abridged(run.reason)
    elif not answers:
        cell.detail = f"there is no answer from {reference.release} to compare with"
        if reference.status != "ok":
            cell.detail += f": it {describe_failure(reference)}"
    elif error:
        method, message, _, rows = error
        method += f" on {rows}" if rows else ""
        cell.verdict = "does not load" if method == "load" else "fails in use"
        cell.detail = abridged(message if method == "load" else f"{method} raises {message}")
    elif not run.values.keys() >= set(answers):
        if LOADED not in run.output:
            cell.verdict = "does not load"
        elif run.status == "crashed":  # an exception that no method raised is not the model's
            cell.verdict = "fails in use"
        cell.detail = f"it {describe_failure(run)}"
    elif differences := comparer.differences(*(sides := _sides(reference, run, answers))):
        cell.verdict = "differs"
        labels = [found for found in differences if found.role == "labels"]
        numbers = [found for found in differences if found.role != "labels"]
        cell.detail = "; ".join(of_differences(some) for some in (labels, numbers) if some)
    elif gaps := comparer.comparison(*sides, needs_results=False).gaps:
        cell.detail = f"it {gaps[0]}"
    else:
        cell.verdict = "same"
    return cell
