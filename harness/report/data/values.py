"""Which values a report may show, and what stands in for the others."""

import functools
import math
import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from harness.compare import agree
from harness.probe import names
from harness.records import About, Key, Role, Run, ScenarioResult, key_of
from harness.report.data.cells import InputCells
from harness.report.data.evidence import RunFacts, is_public_source
from harness.report.data.tokens import digits_of
from harness.report.values import flatten

# Fitted attributes that sum up many rows. Any other may hold rows: centres, support vectors...
_SUMMARIES = re.compile(
    r"(dual_)?coefs?_|intercepts?_|feature_importances_|mean_|var_|class_(count|prior|weight)_"
    r"|n_\w+_|explained_variance_(ratio_)?|singular_values_|estimator_(weights|errors)_"
    r"|\w*scores?_|loss_(curve_)?|inertia_|alphas?_|Cs?_|l1_ratio_|p?values_|ranking_"
    r"|best_(params|index)_|cv_results_|lower_bound_|kl_divergence_|reconstruction_err_"
    r"|converged_|fit_status_|t_"
)
_SCORE = re.compile(
    r"(?<![a-z])(acc(uracy)?|auc|score|f1|r2|loss|error|r?mse|mae|mape|precision|recall)(?![a-z])",
    re.IGNORECASE,
)
_ROW_NUMBERS = ("test_rows", "test_sizes", "train_checksums", "support_")
_SHOWN_ROWS, _SHOWN_COLUMNS = 60, 20  # of a table that pandas prints
_FEW = 16
# The part of a curve that holds the very numbers that it was given.
_THRESHOLDS = {
    **dict.fromkeys(("roc_curve", "precision_recall_curve", "det_curve"), "2"),
    "confusion_matrix_at_thresholds": "4",
    "metric_at_thresholds": "1",
}
_ROW_COUNTS = ("n_samples_seen_", "n_samples_")
_FEWEST_ROWS = 3
_TELLING_DIGITS = 5


def withheld_names(runs: Sequence[Run], evidence: RunFacts, cells: InputCells) -> set[str]:
    """Return the names of the values that any of the runs must not show."""
    withheld: set[str] = set()
    for run in runs:
        rule = _Rules(run, evidence, cells)
        withheld.update(n for n in run.values if n not in withheld and not rule.may_show(n))
    return withheld


def is_message(name: str, about: About) -> bool:
    """Whether the value is a text that the user's code did not word, and that may quote cells."""
    if name.startswith((names.CAUGHT, "stderr@")) or about.role == "diagnostic":
        return True
    if name.startswith(names.TEXT):
        return name.endswith("/" + names.BY_LIBRARY)
    return about.file is None and f"/{names.SETTINGS}" in name


def is_column_names(name: str, about: About) -> bool:
    is_own = key_of(name, about).channel in ("printed", "recorded")
    return name.endswith(("/columns", "/(columns)")) and not is_own


def is_a_score(key: Key, role: Role) -> bool:
    """Whether a metric gave the value, and did not merely hand its input back."""
    return role == "score" and key.channel == "call" and _THRESHOLDS.get(key.maker) != key.part


def holds_a_cell(items: Sequence[Any], cells: InputCells) -> bool:
    """A count, or a number with only a few digits, may equal a cell by chance, and is none."""
    numbers = [each for each in items if isinstance(each, float)]
    if not numbers or not cells.has_any(numbers):
        return False
    return cells.has_any(n for n in numbers if digits_of(f"{n:.7g}") >= _TELLING_DIGITS)


def was_shown(name: str, run: Run) -> bool:
    """A printed table is recorded whole, however little of it the print showed."""
    about, value = run.about[name], run.values[name]
    key = key_of(name, about)
    if key.channel == "recorded":
        return True
    if key.name.startswith(names.TEXT):  # a warning is shown by itself, without its cells
        return not any(each.message[:100] in str(value) for each in run.warnings)
    if not about.shape:
        return True
    rows, columns = about.shape[0], about.shape[-1] if len(about.shape) > 1 else 1
    if key.last_part == "columns":
        return True
    if isinstance(value, dict):
        return False
    is_large = rows > _SHOWN_ROWS or columns > _SHOWN_COLUMNS
    if key.maker != "print":  # a notebook's
        return not is_large
    if "..." not in run.output:
        return True
    if about.type == "str":
        return all(str(item) in run.output for item in flatten(value))
    is_table = f"{key.name}/columns" in run.values
    return not is_large and not (is_table and (rows > 10 or columns > 4))


class _Rules:
    def __init__(self, run: Run, evidence: RunFacts, cells: InputCells) -> None:
        self._run, self._evidence, self._cells = run, evidence, cells

    def may_show(self, name: str) -> bool:
        about, value = self._run.about.get(name), self._run.values[name]
        if about is None:
            return False
        key = key_of(name, about)
        if key.channel == "recorded" or is_public_source(name, about):
            return True
        if key.channel == "caught" and not key.part:
            return True  # an error, whose message is cleaned
        if is_column_names(name, about):
            return not isinstance(value, dict)
        if key.channel == "variable" and about.type == "text":
            return False  # nobody put it out, and it may be a password
        if self._evidence.is_public:  # but for text that was typed into the code
            is_table_of_text = about.type == "str" and key.channel != "printed"
            is_labelling = key.last_part == "index" and about.role != "printed"
            if not is_table_of_text or (is_labelling and not isinstance(value, dict)):
                return True
            return all(map(self._is_public_text, flatten(value)))
        if key.channel == "printed":
            return was_shown(name, self._run)
        return self._is_a_summary(key, about, value) and not holds_a_cell(
            flatten(value), self._cells
        )

    def _is_a_summary(self, key: Key, about: About, value: Any) -> bool:
        if about.role == "diagnostic" and key.channel == "call":
            is_wording = "in_effect/" in key.part or key.last_part in ("error", "step")
            return is_wording or (_is_numeric(about) and math.prod(about.shape) <= _FEW)
        attributes = [part for part in key.part.split("/") if part.endswith("_")]
        if "best_params_" in attributes:
            return True
        if not _is_numeric(about):
            return False
        if key.last_part in _ROW_NUMBERS and about.type in ("int", "bool"):
            return True
        if attributes:
            return bool(_SUMMARIES.fullmatch(attributes[-1])) and not self._is_of_few_rows(key)
        if key.channel in ("file", "variable"):
            return math.prod(about.shape) == 1 and self._passes_for_a_score(key, flatten(value)[0])
        return is_a_score(key, about.role)

    def _is_of_few_rows(self, key: Key) -> bool:
        """The mean of one row is that row, and with the variance, two rows can be worked out."""
        if key.last_part not in ("mean_", "var_"):
            return False
        owner = key.name.rpartition("/")[0]
        counts = (self._run.values.get(f"{owner}/{each}") for each in _ROW_COUNTS)
        return any(min(flatten(n), default=0) < _FEWEST_ROWS for n in counts if n is not None)

    def _is_public_text(self, item: Any) -> bool:
        return not re.search(r"[^\W\d]{2}", str(item)) or item in self._evidence.public_texts

    def _passes_for_a_score(self, key: Key, number: Any) -> bool:
        """A lone number in a file or a variable is one if it is named so, or a metric gave it."""
        if not isinstance(number, int | float):
            return False
        if any(math.isclose(number, each, rel_tol=0.005) for each in self._scores):
            return True
        name = key.last_part or (key.origin.partition("@")[2] if key.channel == "variable" else "")
        return bool(_SCORE.search(name)) and not self._cells.has_column(name)

    @functools.cached_property
    def _scores(self) -> list[float]:
        run = self._run
        scores = (run.values[name] for name, about in run.about.items() if about.role == "score")
        return [score for score in scores if isinstance(score, int | float)]


def _is_numeric(about: About) -> bool:
    return about.type in ("float64", "float32", "int", "bool")


def with_stand_ins(scenario: ScenarioResult, withheld: set[str]) -> list[Run]:
    """Return the runs with a stand-in for each withheld value.

    It names the first release that gave the same value. A hash would give a short value away.
    """
    moved = {each.name for change in scenario.changes for each in change.differences}
    moved.update(name for change in scenario.changes for name in change.unstable)
    firsts: dict[str, list[Run]] = {}
    runs = []
    for run in scenario.runs:
        values, about = dict(run.values), dict(run.about)
        for name in withheld.intersection(values, about):
            earlier = firsts.setdefault(name, [])
            first = next((e for e in reversed(earlier) if _agree(name, e, run, name in moved)), run)
            if first is run:
                earlier.append(run)
            values[name] = f"withheld, as on {first.release}"
            about[name] = replace(about[name], type="digest")
        runs.append(replace(run, values=values, about=about))
    return runs


def _agree(name: str, old: Run, new: Run, has_moved: bool) -> bool:
    before, after = old.values[name], new.values[name]
    if before == after:
        return True
    if isinstance(before, dict) or isinstance(after, dict):
        # The cells of a large array are not in the document, but the comparison has seen them.
        is_measured = old.about[name].type.startswith("float")
        return is_measured and not has_moved and not key_of(name, old.about[name]).is_inner
    return agree(before, old.about[name], after, new.about[name])
