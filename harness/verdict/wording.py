"""Put a verdict into words. Its status is settled before anything here is called."""

from collections import Counter
from collections.abc import Sequence

from harness.probe.observing.capture import LARGE_VARIABLES, TOO_MANY_VARIABLES
from harness.records import Document, Run, SavedModelCell, ScenarioResult, Verdict
from harness.records.changes import Change
from harness.text import count, listing

_CHANNELS = {
    "call": "from models and metrics",
    "printed": "printed",
    "recorded": "recorded",
    "file": "in written files",
    "figure": "in figures",
    "caught": "of caught errors",
    "variable": "in variables",
}
_INSIDE = "Predictions, scores and outputs are the same, but models differ inside"
_LISTED = 3


def word(verdict: Verdict, document: Document, has_two_sides: bool) -> None:
    """Fill in the answer and what goes with it, and soften the tone of a lesser change."""
    verdict.compared = _compared(document) if has_two_sides else ""
    if verdict.status == "changed":
        _word_changes(verdict, document)
    elif verdict.status == "safe":
        _word_safety(verdict, document)
    elif document.shard and not verdict.gaps:
        verdict.answer = "Nothing changed here."
    elif not verdict.having("same") and not verdict.having("accepted"):
        verdict.answer = "No verdict: what was compared does not show that nothing changed."
    elif verdict.having("incomplete"):
        verdict.answer = "No full verdict: not everything could be compared."
    else:
        verdict.answer = "Nothing was compared: no version changed."
        verdict.detail = f"The code runs on {listing(document.releases)}."
    if document.command == "check" and (has_two_sides or verdict.having("incomplete")):
        _word_check(verdict, document)
    if document.command == "upgrade" and (what := what_is_patched(document.scenarios)):
        _word_port(verdict, document, what)
    verdict.detail = " ".join(filter(None, [verdict.detail, *remarks(document)]))
    if verdict.status == "safe" and (left_out := [*verdict.having("left out"), *document.not_run]):
        verdict.tone = "care"
        verdict.answer += f" That leaves out {listing(left_out, 3)}."
    if verdict.status == "safe" and document.out_of_reach:
        verdict.tone = "care"
        verdict.answer += (
            f" That is as far as {document.releases[-1]}: {document.out_of_reach} is out of reach."
        )
    if document.shard:
        verdict.answer = "Shard {} of {} only. ".format(*document.shard) + verdict.answer
        verdict.gaps.insert(
            0, "This is shard {} of {}: merge them all first.".format(*document.shard)
        )


def _word_changes(verdict: Verdict, document: Document) -> None:
    changed = set(verdict.having("changed"))
    scenarios = [scenario for scenario in document.scenarios if scenario.name in changed]
    boundaries: dict[str, set[str]] = {}
    for change in (c for s in scenarios for c in _without_passing_breaks(s.changes, document)):
        if change.accepted is None:
            boundaries.setdefault(_kind(change), set()).add(change.new)
    at = {kind: listing(sorted(found, key=document.order)) for kind, found in boundaries.items()}
    clauses = [f"{kind} at {at[kind]}" for kind in ("results change", "code breaks") if kind in at]
    slight = f"Numbers shift slightly at {at['slight']}." if "slight" in at else ""
    if clauses:
        opening = "Not safe to upgrade as it is"
        if document.command == "atlas":
            opening = f"{len(changed)} of {count(len(document.scenarios), 'scenario')} change"
        verdict.answer, verdict.detail = f"{opening}: {'; '.join(clauses)}.", slight
    elif "inside" in at and not slight:
        verdict.tone = "care"
        verdict.answer = f"{_INSIDE} at {at['inside']}."
        verdict.detail = "They may answer other rows differently."
    elif slight:
        verdict.tone, verdict.answer = "care", slight
        verdict.detail = "Of what was compared, no label changes and no result moves by 1%."
    elif "fixed" in at:
        verdict.tone, verdict.answer = "care", f"What failed before runs from {at['fixed']}."
        verdict.detail = "Its results there were compared with nothing from before."
    else:
        first = next(c for c in scenarios[0].comparisons if c.change and c.accepted is None)
        verdict.answer = (
            f"Not safe to upgrade as it is: {scenarios[0].name} differs on {first.new}."
        )


def _kind(change: Change) -> str:
    if change.severity == "broken":
        return "code breaks"
    if change.severity in ("predictions", "values"):
        if change.is_slight:
            return "slight"
        return "inside" if change.is_inside else "results change"
    return change.severity


def _word_safety(verdict: Verdict, document: Document) -> None:
    severities = {change.severity for s in document.scenarios for change in s.changes}
    if lost := _first_lost_model(document):
        verdict.tone, verdict.answer = (
            "care",
            "The results are the same, but fit saved models again.",
        )
        verdict.detail = (
            f"{lost.model}, saved on {lost.saved_on}, {lost.verdict} on {lost.loaded_on}."
        )
    elif verdict.having("accepted"):
        verdict.answer = "Nothing changed but what was accepted."
    elif "equivalent" in severities:
        verdict.answer = "Safe to upgrade: the results are equivalent."
        verdict.detail = (
            "Signs or the numbering of clusters differ inside models, and in no output."
        )
    else:
        verdict.answer = "Safe to upgrade: the results are unchanged."


def _word_check(verdict: Verdict, document: Document) -> None:
    total = count(len(verdict.outcomes) - len(verdict.having("left out")), "scenario")
    old, new = document.releases[0], document.releases[-1]
    if incomplete := verdict.having("incomplete"):
        verdict.answer = (
            f"The check is incomplete: {len(incomplete)} of {total} could not be compared."
        )
    elif changed := verdict.having("changed"):
        verdict.answer = f"The check fails: {len(changed)} of {total} changed on {new}."
    else:
        what = "only what was accepted" if verdict.having("accepted") else "no result"
        verdict.answer = f"The check passes: {what} changed from {old} to {new}."


def what_is_patched(scenarios: Sequence[ScenarioResult]) -> str:
    """Return what the target's runs had that the project does not, such as "the patch"."""
    patches = [scenario.patch for scenario in scenarios if scenario.patch]
    parts = ["the patch"] if any(patch.diff for patch in patches) else []
    if models := {path for patch in patches for path in patch.models}:
        parts.append("the rebuilt model" if len(models) == 1 else "the rebuilt models")
    return " and ".join(parts)


def _word_port(verdict: Verdict, document: Document, what: str) -> None:
    """The new side ran the edited code, so nothing here is true of the code as it was."""
    old, new = document.releases[0], document.releases[-1]
    if verdict.status == "safe":
        verdict.answer = f"Safe to upgrade with {what}: {new} then gives the results of {old}."
    elif verdict.status == "changed" and _is_only_inside(verdict, document):
        verdict.answer = f"With {what}, {_INSIDE[0].lower()}{_INSIDE[1:]} on {new}."
    elif verdict.status == "changed":
        verdict.answer = f"Even with {what}, {new} does not give the results of {old}."
    else:
        verdict.answer = f"With {what}: {verdict.answer[0].lower()}{verdict.answer[1:]}"


def _is_only_inside(verdict: Verdict, document: Document) -> bool:
    changed = [s for s in document.scenarios if verdict.outcomes[s.name] == "changed"]
    return all(s.changes and all(change.is_inside for change in s.changes) for s in changed)


def _without_passing_breaks(changes: list[Change], document: Document) -> list[Change]:
    """Someone who goes from one release to another never meets a break that is over by then."""
    if len(document.releases) > 2 or document.command in ("atlas", "model"):
        return changes
    kept: list[Change] = []
    for change in changes:
        breaks = [c for c in kept if c.severity == "broken" and c.behind_fix == change.behind_fix]
        if change.severity == "fixed" and breaks:
            kept = [each for each in kept if each not in breaks]
        else:
            kept.append(change)
    return kept


def _first_lost_model(document: Document) -> SavedModelCell | None:
    for cell in (cell for scenario in document.scenarios for cell in scenario.saved_models):
        if cell.has_changed and document.order(cell.saved_on) < document.order(cell.loaded_on):
            return cell
    return None


def _compared(document: Document) -> str:
    """A value counts once, however many releases it was compared on."""
    compared, excused = Counter[str](), Counter[str]()
    for scenario in document.scenarios:
        own, own_excused = Counter[str](), Counter[str]()
        for comparison in scenario.comparisons:
            own |= Counter(comparison.compared)
            own_excused |= Counter(comparison.excused)
        compared, excused = compared + own, excused + own_excused
    parts = [f"{compared[name]} {words}" for name, words in _CHANNELS.items() if compared[name]]
    line = f"Compared how each run ends, and {count(compared.total(), 'value')}"
    line += f": {listing(parts, len(parts))}." if parts else "."
    if excused:
        reasons = [f"{reason} ({number})" for reason, number in excused.most_common()]
        line += f" Excused: {listing(reasons, len(reasons))}."
    return line


def remarks(document: Document) -> list[str]:
    """Return a sentence for each kind of remark that the runs call for."""
    sides = [(s.runs[0], s.runs[-1]) for s in document.scenarios if len(s.runs) > 1]
    sentences = []
    if unseeded := sorted({str(old.unseeded) for old, _ in sides if old.unseeded}):
        sentences.append(
            f"A generator without a fixed seed got the same one on both sides, at "
            f"{listing(unseeded, _LISTED)}."
        )
    if warned := [each for old, new in sides for each in _new_warnings(old, new)]:
        told = listing(list(dict.fromkeys(warned)), _LISTED)
        sentences.append(f"Newly warned of, which may matter on other data: {told}.")
    omitted = {note for runs in sides for run in runs for note in run.omitted}
    return sentences + [note for note in (LARGE_VARIABLES, TOO_MANY_VARIABLES) if note in omitted]


def _new_warnings(old: Run, new: Run) -> list[str]:
    """A deprecation is about later releases. Any other warning is about what the code does now."""
    if not old.status == new.status == "ok":
        return []
    known = {(warning.category, warning.place) for warning in old.warnings}
    return [
        f"{warning.category} at {warning.place}"
        for warning in new.warnings
        if warning.place and not warning.deprecation
        if (warning.category, warning.place) not in known
    ]
