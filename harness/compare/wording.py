"""The size of a change in plain words."""

import re
from collections.abc import Sequence

from harness.compare.shifts import is_inner
from harness.compare.values import Shift
from harness.probe.capture import WRITTEN
from harness.records import About, Difference, Run

_LONGEST_ERROR = 160


def of_value(name: str, about: About, shift: Shift, run: Run) -> str:
    if re.match(r"\d+ of \d+ (predictions|cluster labels)", shift.words):
        return shift.words
    label = label_of(name, about, run)
    if name.endswith("/test_sizes") and shift.words.startswith("went"):
        return f"{label} {re.sub(' values?', '', shift.words)}"
    return f"{label}: {shift.words}" if shift.words[0].isdigit() else f"{label} {shift.words}"


def label_of(name: str, about: About, run: Run) -> str:
    if about.role == "recorded":
        return name
    if name.startswith(WRITTEN):
        return re.sub(r"(.*?\.[ct]sv[^/]*)/(.*)", r"column \2 of \1", name.removeprefix(WRITTEN))
    if about.role == "printed":
        place = about.place
        cell = f"cell {place.cell}, " if place and place.cell else ""
        return f"the output of {cell}line {place.line}" if place else "the output"
    call = about.call or name.partition("#later")[0]
    what = call.rpartition(">")[2].partition("@")[0]
    subject, _, method = what.partition(".")
    part = name[len(call) :].partition("/")[2]
    if method == "score" or subject == "accuracy_score":
        predictions = run.about.get(f"{call}>{subject}.predict")
        is_search = "Search" in subject  # it scores by the user's metric
        is_accuracy = not method or (predictions and predictions.role == "labels" and not is_search)
        return "accuracy" if is_accuracy else f"{subject}'s score"
    if method == "split":
        return f"{subject}'s folds"
    if part.endswith(("/coef_", "/intercept_")) and part.count("/") == 1:
        step, _, attribute = part.partition("/")
        return f"the {attribute} of {step!r}"
    return f"{subject}'s {part}" if part and not part.isdigit() else what


def describe_failure(run: Run) -> str:
    if run.error is None:
        return run.reason.partition("\n")[0]
    first_line = run.error.message.strip().partition("\n")[0]
    if len(first_line) > _LONGEST_ERROR:
        first_line = first_line[: _LONGEST_ERROR - 3] + "..."
    return f"raises {run.error.type}: {first_line}".rstrip(": ")


def of_differences(differences: Sequence[Difference]) -> str:
    """The most telling few: the labels, a score, and the largest shift of a fitted number."""
    worst = differences[0].severity
    if worst == "equivalent":
        return differences[0].summary
    real = [found for found in differences if found.severity != "equivalent"]
    real = [found for found in real if not is_inner(found.name)] or real

    def first(*roles: str) -> list[Difference]:
        return [found for found in real if found.role in roles][:1]

    # The score that goes with the changed labels, or else the one that moved most.
    told = first("labels", "clusters")
    scores = [found for found in real if found.role == "score"]
    own = [found for found in scores if told and told[0].name.startswith(found.name + ">")]
    beside = [found for found in scores if told and found.summary.startswith("accuracy")]
    told += (own or beside or scores)[:1]
    told = told or first("predicted")
    weights = [f for f in real if f.name.endswith(("/coef_", "/intercept_")) and f.total]
    told += first("data") or weights[:1] or first("fitted") or ([] if told else real[:1])
    return "; ".join(dict.fromkeys(found.summary for found in told))
