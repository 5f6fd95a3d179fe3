"""The scenarios' patches as one, with what it was seen to do on the last release."""

import shlex
from dataclasses import dataclass, field

from harness.records import Command, ScenarioResult
from harness.records.diffs import by_file, is_new_file
from harness.report.analysis.reasons import Reason
from harness.text import abridged, count, listing

_HOW_TO_APPLY = "--patch FILE saves it. `harness upgrade YOUR-SCRIPTS --write` applies it."


@dataclass
class OnePatch:
    files: list[str] = field(default_factory=list)  # the diff of each, the new files last
    notes: list[str] = field(default_factory=list)
    reasons: list[Reason] = field(default_factory=list)  # what it mends, where no finding says so
    is_whole: bool = True  # it gave the old numbers in every scenario that it edits

    @property
    def heading(self) -> str:
        return "The patch to apply" if self.is_whole else "A patch that does not restore everything"

    @property
    def diff(self) -> str:
        return "".join(self.files)

    @property
    def outline(self) -> str:
        """The diff with each new file, which may be a whole data set, reduced to its size."""
        return "".join(_headed(part) if is_new_file(part) else part for part in self.files)


def conflicting(scenarios: list[ScenarioResult]) -> list[str]:
    """Return the scenarios whose patch edits a file in another way than an earlier one does.

    Shards search apart. Two sets of edits to one file were never run together, so the later is
    left out.
    """
    diffs: dict[str, str] = {}
    left_out = []
    for scenario in scenarios:
        own = by_file(scenario.patch.diff if scenario.patch else "")
        if any(diffs.get(file, part) != part for file, part in own.items()):
            left_out.append(scenario.name)
        else:
            diffs |= own
    return left_out


def one_patch(scenarios: list[ScenarioResult], new: str, command: Command) -> OnePatch:
    joined = OnePatch()
    diffs: dict[str, str] = {}
    outcomes: dict[str, list[str]] = {}
    left_out = conflicting(scenarios)
    for scenario in scenarios:
        if (patch := scenario.patch) is None:
            continue
        own = by_file(patch.diff)
        if command == "upgrade":  # each scenario's edits were made on top of the earlier ones'
            joined.reasons += [Reason(scenario.name, cause) for cause in patch.causes]
        elif scenario.name in left_out:
            joined.notes.append(f"It leaves out {scenario.name}: run that on its own.")
            continue
        diffs |= own
        joined.notes += map(abridged, patch.notes)
        outcome = f"gave the old numbers on {new}"
        if new not in patch.holds_on:
            outcome = f"on {new}: {patch.fails_on.get(new, 'not tried')}"
        if own:
            joined.is_whole = joined.is_whole and new in patch.holds_on
            outcomes.setdefault(outcome, []).append(scenario.name)
    joined.files = sorted(diffs.values(), key=is_new_file)
    tried = [
        abridged(f"With it, {listing(names)} {outcome}").rstrip(".") + "."
        for outcome, names in outcomes.items()
    ]
    joined.notes = list(dict.fromkeys([*tried, *joined.notes]))
    if diffs and command == "run":
        joined.notes.append(_HOW_TO_APPLY)
    elif diffs and command == "upgrade":
        joined.notes += _how_to_write(scenarios)
    return joined


def _how_to_write(scenarios: list[ScenarioResult]) -> list[str]:
    """Once the edits are written, a scenario's command is `harness run` again."""
    program, *words = scenarios[0].command or [""]
    if words[:1] != ["upgrade"]:
        return []
    if len(scenarios) > 1 or scenarios[0].is_test:
        return ["To apply it, add --write to the command that made this report."]
    return [f"To apply it: `{shlex.join([program, 'upgrade', '--write', *words[1:]])}`"]


def _headed(part: str) -> str:
    lines = part.splitlines()
    return "\n".join([*lines[:2], f"(a new file of {count(len(lines) - 3, 'line')})", ""])
