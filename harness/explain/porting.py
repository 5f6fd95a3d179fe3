"""Take a scenario from its baseline to its target, as far as edits can be proved to go."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from harness.compare import describe_failure
from harness.explain.api import mentions
from harness.explain.budget import Budget
from harness.explain.editing.diffs import unified_diff
from harness.explain.editing.program import source_at
from harness.explain.editing.tidying import tidied
from harness.explain.finding import Blamer, FoundCause
from harness.explain.lab import Lab, Setup
from harness.explain.moves import Claim, Edit
from harness.explain.printing import old_printing
from harness.explain.proof import applied
from harness.explain.reloading import unloadable
from harness.explain.search import State, search
from harness.explain.symptoms import signature
from harness.records import Cause, Run
from harness.running import Scenario
from harness.text import gist, listing

Tell = Callable[[list[Edit], list[Cause]], None]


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
    lab: Lab,
    old: Setup,
    original: Setup,
    earlier: Sequence[Edit],
    blamer: Blamer | None,
    tell: Tell | None = None,
) -> Port:
    """Without a `blamer`, only edits are sought, and what none undoes is left unexplained.

    `tell` hears of the edits so far and their causes, so that an interruption loses none.
    """
    new, told = applied(lab, original, earlier) or original, list[Edit]()

    def after_step(state: State) -> None:
        edits = list(state.edits if lab.is_exact else state.plain_edits)
        if tell and edits != told:
            told[:] = edits
            own = [each for each in state.findings if any(e in edits for e in each.edits)]
            copies = [replace(each, cause=structs.replace(each.cause)) for each in own]
            for finding in copies:
                locate(lab, finding, new, edits)
            tell(edits, [finding.cause for finding in copies])

    searched = search(lab, old, new, blamer, True, after_step)
    lab = lab.branch(Budget(float("inf")))  # a patch is never offered untried
    edits = list(searched.edits) if lab.is_exact else _plain_edits(lab, new, searched)
    notes = _withdraw_harmful(lab, old, new, edits, searched.edits[: searched.edits_past_errors])
    result = applied(lab, new, edits) or new
    if lab.is_exact and (printing := old_printing(lab, old, result)):
        searched.findings.append(printing)
        edits += printing.edits
    left_out = []
    for finding in searched.findings:
        if any(edit not in edits for edit in finding.edits):
            finding.moves, finding.is_open = [], True
            if finding.is_exact_only and not lab.is_exact:
                finding.cause.fix = None
                left_out.append(finding.cause.subject)
        locate(lab, finding, new, edits)
    if left_out:
        notes.append(
            f"`harness upgrade --exact` undoes the change in {listing([*dict.fromkeys(left_out)])} "
            "too, by adding code or data that serves only to restore the old numbers."
        )
    for package in sorted({edit.requires for edit in edits} - {""}):
        notes.append(f"The edits import {package}, so name it among your requirements.")
    edits += _tidying(lab, original, applied(lab, new, edits) or new) if edits or earlier else []
    result = applied(lab, new, edits) or new
    mended = [finding.cause for finding in searched.findings if finding.edits]
    notes += _expiring(lab.run(original), lab.run(result), mended)
    notes += unloadable(lab, old, original, result)
    return Port(old, original, result, edits, searched.findings, notes)


def _plain_edits(lab: Lab, new: Setup, searched: State) -> list[Edit]:
    """Return the edits that a maintainer would make, or all if the code needs them to run.

    An assertion that fails on other numbers does not count as that: it is there to tell of them.
    """
    edits, setup = list[Edit](), new
    for edit in searched.plain_edits:
        edited = edit.apply(lab, setup)
        if edited is not None and edited != setup:  # or it is about code that was left out
            edits, setup = [*edits, edit], edited
    error = lab.run(setup).error
    if error is None or error.type == "AssertionError":
        return edits
    runs_with_all = lab.run(applied(lab, new, searched.edits) or new).status == "ok"
    return list(searched.edits) if runs_with_all else edits


def _withdraw_harmful(
    lab: Lab, old: Setup, new: Setup, edits: list[Edit], past_errors: Sequence[Edit]
) -> list[str]:
    """Take edits out until the target is no worse off with the rest, and return a note on each.

    Code that raises cannot be worse off, so the measure is the code as it first ran to its end.
    """
    needed = [edit for edit in edits if edit in past_errors]
    running, notes = applied(lab, new, needed) or new, []

    def harm_of(some: list[Edit]) -> str:
        return harm(lab, old, running, applied(lab, new, some) or new)

    while len(edits) > len(needed) and (words := harm_of(edits)):
        later = [edit for edit in reversed(edits) if edit not in needed]
        culprits = (e for e in later if not harm_of([each for each in edits if each is not e]))
        withdrawn = next(culprits, later[0])
        edits.remove(withdrawn)
        notes.append(f"{withdrawn.words} is not offered: with it, the code {words}.")
    return notes


def _tidying(lab: Lab, original: Setup, edited: Setup) -> list[Edit]:
    """Return the edit that tidies the others, if a run shows that it changes no result."""
    edit = Edit("tidying up", [functools.partial(tidied, original.scenario)], Claim(""))
    tidy = edit.apply(lab, edited)
    if tidy is None or tidy == edited:
        return []
    before, after = lab.run(edited), lab.run(tidy)
    ends = [(run.status, run.error and signature(run.error)) for run in (before, after)]
    return [edit] if ends[0] == ends[1] and not lab.diverge(edited, tidy).differences else []


def _expiring(unedited: Run, edited: Run, causes: Sequence[Cause]) -> list[str]:
    """Return a sentence for each edit that the target already warns about."""
    known = {gist(warning.message) for warning in unedited.warnings}
    added = [gist(w.message) for w in edited.warnings if w.deprecation]
    notes = []
    for told in (each for each in added if each not in known):
        for cause in causes:
            words = [*(cause.fix or {}), *map(str, (cause.fix or {}).values())]
            if any(mentions(told, word) for word in words):
                where = f"{cause.file}:{cause.line}"
                notes.append(f"A later release will undo the edit at {where}: {told}.")
    return list(dict.fromkeys(notes))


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
