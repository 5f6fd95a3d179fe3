"""Take a scenario from its baseline to its target, as far as edits can be proved to go."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.compare import describe_failure
from harness.explain.budget import Budget
from harness.explain.editing.diffs import unified_diff
from harness.explain.editing.program import source_at
from harness.explain.finding import Blamer, FoundCause
from harness.explain.lab import Lab, Setup
from harness.explain.moves import Edit
from harness.explain.printing import old_printing
from harness.explain.proof import applied
from harness.explain.search import search
from harness.records import Cause
from harness.running import Scenario
from harness.text import listing


@dataclass(frozen=True)
class Port:
    baseline: Setup
    original: Setup  # the target
    result: Setup  # the target with the edits, and with nothing else changed
    edits: list[Edit]
    findings: list[FoundCause]
    notes: list[str]

    @property
    def diff(self) -> str:
        return unified_diff(self.original.scenario, self.result.scenario)


def port(
    lab: Lab, old: Setup, original: Setup, earlier: Sequence[Edit], blamer: Blamer | None
) -> Port:
    """Without a `blamer`, only edits are sought, and what none undoes is left unexplained."""
    new = applied(lab, original, earlier) or original
    searched = search(lab, old, new, blamer, is_porting=True)
    lab = lab.branch(Budget(float("inf")))  # a patch is never offered untried
    edits, notes = list(searched.edits), []
    result = applied(lab, new, edits) or new
    # Code that raises cannot be worse off, so the later edits are held to the first that ran.
    running = applied(lab, new, edits[: searched.edits_past_errors]) or new
    while edits and result != running and (words := harm(lab, old, running, result)):
        withdrawn = edits.pop()
        notes.append(f"{withdrawn.words} is not offered: with it, the code {words}.")
        result = applied(lab, new, edits) or new
    if printing := old_printing(lab, old, result):
        searched.findings.append(printing)
        edits += printing.edits
        result = applied(lab, new, edits) or new
    for finding in searched.findings:
        if any(edit not in edits for edit in finding.edits):
            finding.moves, finding.is_open = [], True
        locate(lab, finding, new, edits)
    return Port(old, original, result, edits, searched.findings, notes)


def harm(lab: Lab, old: Setup, before: Setup, after: Setup) -> str:
    """Return how the target is worse off with the edits, if it is."""
    if lab.run(before).status != "ok":
        return ""
    if lab.run(after).status != "ok":
        return describe_failure(lab.run(after))
    sides = [{d.name: d for d in lab.diverge(old, side).differences} for side in (before, after)]
    seen = [[d.size for d in side.values() if d.role != "fitted"] for side in sides]
    is_further = len(seen[1]) >= len(seen[0]) and sum(seen[1]) > sum(seen[0]) * 1.001
    return "is further from the baseline's results" if is_further else ""


def locate(lab: Lab, finding: FoundCause, original: Setup, edits: Sequence[Edit]) -> None:
    """Fill in the cause's statement, and how that reads with the edits up to its own."""
    cause, places = finding.cause, finding.places
    if places:
        _set_place(cause, original.scenario, finding)
    own = [index for index, edit in enumerate(edits) if any(edit is e for e in finding.edits)]
    if own and places:
        setups = (applied(lab, original, edits[:end]) for end in (own[0], own[-1] + 1))
        before, after = ((setup or original).scenario for setup in setups)
        cause.fixed_source = _changed_source(before, after, finding)
        changed = [path for path, text in after.edits.items() if before.edits.get(path) != text]
        if changed and places[0].file not in changed:
            cause.summary += f" The edit is in {listing(changed)}."


def _set_place(cause: Cause, scenario: Scenario, finding: FoundCause) -> None:
    place, *cause.also_at = finding.places
    cause.file, cause.line, cause.cell = place.file, place.line, place.cell
    cause.source = source_at(scenario, place)


def _changed_source(before: Scenario, after: Scenario, finding: FoundCause) -> str:
    """The edit may lie elsewhere than the cause shows, such as in a configuration file."""
    fixed = source_at(after, finding.places[0])
    if fixed and fixed != source_at(before, finding.places[0]):
        return fixed
    added: list[str] = []
    for line in unified_diff(before, after).splitlines():
        if line.startswith("+++ "):
            path = line.removeprefix("+++ b/")
        elif line.startswith("+") and (before.root / path).exists():
            added.append(
                line[1:].strip() + ("" if path == finding.places[0].file else f"  # {path}")
            )
    return "\n".join(added[:4])[:600]
