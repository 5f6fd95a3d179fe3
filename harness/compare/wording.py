"""The size of a change in plain words."""

import re
from collections.abc import Sequence

from harness.compare.ledger import Ledger
from harness.compare.shifts import Shift
from harness.probe import names
from harness.records import Difference, Key, Place, Run, key_of
from harness.text import abridged

_LONGEST_ERROR = 500
_POSITION = re.compile(r"(cell \d+, )?\bline \d+")
_STREAMS = dict(zip(names.STREAMS, ("standard output", "standard error"), strict=True))


def of_value(ledger: Ledger, name: str, shift: Shift) -> str:
    if re.match(r"\d+ of \d+ (predictions|cluster labels)", shift.words):
        _, on, rows = ledger.key(name).part.partition(names.ON_ROWS)
        return shift.words + on + rows
    label = label_of(ledger, name)
    if name.endswith("/test_sizes") and shift.words.startswith("went"):
        return f"{label} {re.sub(' values?', '', shift.words)}"
    return f"{label}: {shift.words}" if shift.words[0].isdigit() else f"{label} {shift.words}"


def label_of(ledger: Ledger, name: str) -> str:
    """Return what the user would call the value."""
    key, about = ledger.key(name), ledger.about.get(name)
    place = about.place if about else None
    if key.channel == "recorded":
        return name
    if key.channel == "file":
        file = key.origin.removeprefix(names.WRITTEN)
        if not key.part or key.origin not in ledger.old_origins & ledger.new_origins:
            return f"the file {file}"
        is_table = re.search(r"\.[ct]sv(\.\w+)?$", file, re.IGNORECASE)
        return f"{'column ' if is_table else ''}{key.part} of {file}"
    if key.channel == "variable":
        variable = key.origin.removeprefix(names.VARIABLE).rpartition(":")[2].partition("~")[0]
        return f"the variable {variable}" + (f" of {_line(place)}" if place else "")
    if key.channel == "figure":
        figure = f"the figure of {_line(place)}" if place else "a figure"
        return f"the {key.last_part} in {figure}" if f"/{names.STYLE}/" in key.part else figure
    if key.channel == "caught":
        return f"the handler at {_line(place)}" if place else "a handler"
    if key.channel == "printed":
        return f"the output of {_line(place)}" if place else _STREAMS.get(key.origin, "the output")
    return _label_of_result(key, ledger.old)


def _line(place: Place) -> str:
    return f"cell {place.cell}, line {place.line}" if place.cell else f"line {place.line}"


def without_position(words: str) -> str:
    """Return the words as they read wherever in the code their statement stands."""
    return _POSITION.sub("a line", words)


def _label_of_result(key: Key, run: Run) -> str:
    subject, _, method = key.maker.partition(".")
    if method == "score" or subject == "accuracy_score":
        predictions = run.about.get(f"{key.name}>{subject}.predict")
        is_search = "Search" in subject  # it scores by the user's metric
        is_accuracy = not method or (predictions and predictions.role == "labels" and not is_search)
        return "accuracy" if is_accuracy else f"{subject}'s score"
    if method == "split":
        return f"{subject}'s folds"
    step, _, attribute = key.part.partition("/")
    if attribute in ("coef_", "intercept_"):
        return f"the {attribute} of {step!r}"
    return f"{subject}'s {key.part}" if key.part and not key.part.isdigit() else key.maker


def is_seen_by_user(difference: Difference) -> bool:
    return difference.role in ("printed", "recorded") or not key_of(difference.name).is_inner


def worth_telling(differences: Sequence[Difference]) -> list[Difference]:
    """Return the real changes, and of those only what the user's code saw, if it saw any."""
    real = [found for found in differences if found.severity != "equivalent"]
    return [found for found in real if is_seen_by_user(found)] or real


def describe_failure(run: Run) -> str:
    if run.error is None:
        return run.reason.partition("\n")[0] or ("" if run.status == "ok" else run.status)
    return f"raises {run.error.type}: {abridged(run.error.message, _LONGEST_ERROR)}".rstrip(": ")
