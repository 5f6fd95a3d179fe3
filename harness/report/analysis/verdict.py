"""The answer to "can I upgrade?", which is yes only if everything ran and nothing moved."""

from dataclasses import dataclass
from typing import Literal

from harness.records import Document, SavedModelCell
from harness.report.analysis.findings import Finding
from harness.report.analysis.history import History, compared_names, trouble, version
from harness.report.analysis.states import State
from harness.text import count, listing, one_line, span

Tone = Literal["stop", "care", "unknown", "go"]

_GATE_TONES: dict[str, Tone] = {"incomplete": "unknown", "changed": "stop"}
_MODEL_TONES: dict[str, Tone] = {"Safe": "go", "Not safe": "stop"}
_NO_RESULTS = {"printed", "data", "split", "diagnostic"}
_CLAUSES: dict[State, str] = {
    "changed": "results change at {}",
    "broken": "code breaks at {}",
    "slight": "numbers shift slightly at {}",
}


@dataclass
class Verdict:
    tone: Tone
    answer: str
    detail: str
    scope: str  # what was run
    notes: list[str]  # the command's conclusions
    gaps: list[str]  # what the answer does not cover


def judge(document: Document, histories: list[History], findings: list[Finding]) -> Verdict:
    gaps = _gaps(document, histories)
    tone, answer, detail = _answer(histories, findings, complete=not gaps and not document.shard)
    if document.gate:
        tone, answer, detail = (
            _GATE_TONES.get(document.gate.outcome, "go"),
            document.gate.answer,
            "",
        )
        gaps = [f"{each.scenario}: {each.summary}" for each in document.gate.having("incomplete")]
    elif document.command == "atlas" and findings:
        changed = sum(bool(history.scenario.changes) for history in histories)
        what = answer.partition(": ")[2] or answer[0].lower() + answer[1:]
        share = f"{changed} of {len(histories)} scenarios change: "
        answer = share + what if len(histories) > 1 else what[0].upper() + what[1:]
    elif tone == "go" and (lost := _first_lost_model(histories)):
        tone, answer = "care", "The results are the same, but fit saved models again."
        detail = f"{lost.model}, saved on {lost.saved_on}, {lost.verdict} on {lost.loaded_on}."
    if document.shard:
        tone = "unknown" if tone == "go" else tone
        answer = "Shard {} of {} only. ".format(*document.shard) + answer
        gaps.insert(0, "This is shard {} of {}: merge them all first.".format(*document.shard))
    releases = document.releases
    scope = count(len(histories), "test" if document.command == "pytest" else "scenario")
    scope += f" on scikit-learn {span(releases)}" if releases else ""
    scope += f" ({len(releases)} releases)" if len(releases) > 2 else ""
    notes = [*document.notes, *_saved_models(histories)]
    if document.command == "model" and document.notes:  # its first note is its answer
        (answer, *notes), detail = document.notes, ""
        tone = _MODEL_TONES.get(answer.partition(":")[0], "unknown")
        gaps = [gap for gap in gaps if " did not run on " in gap]  # a failure is a verdict
    return Verdict(tone, answer, detail, scope, [one_line(note, 1000) for note in notes], gaps)


def _answer(
    histories: list[History], findings: list[Finding], *, complete: bool
) -> tuple[Tone, str, str]:
    boundaries: dict[State, set[str]] = {}
    for finding in findings:
        for occurrence in finding.occurrences:
            if occurrence.change.accepted is None:
                boundaries.setdefault(occurrence.state, set()).add(occurrence.change.new)
    clauses = {
        state: clause.format(listing(sorted(boundaries[state], key=version)))
        for state, clause in _CLAUSES.items()
        if state in boundaries
    }
    slight = clauses.pop("slight", "")
    if clauses:
        detail = _sentence(slight) if slight else ""
        return "stop", "Not safe to upgrade as it is: " + "; ".join(clauses.values()) + ".", detail
    if slight:
        detail = "Of what was compared, no label changes and no score or prediction moves by 1%."
        return "care", _sentence(slight), detail
    if all(history.obstacle for history in histories):
        return "unknown", "No verdict: nothing could be compared.", ""
    if not all(map(_has_steady_results, histories)):
        detail = "Seed what is random, so that those values can be compared too."
        return "unknown", "No full verdict: some results differ from run to run.", detail
    if not complete:
        return "unknown", "No full verdict: not everything could be compared.", ""
    if any(finding.change.accepted is not None for finding in findings):
        return "go", "Nothing changed but what was accepted.", ""
    if "fixed" in boundaries:
        first = listing(sorted(boundaries["fixed"], key=version))
        return "care", f"What failed before runs from {first}.", ""
    if "equivalent" in boundaries:
        detail = "Only signs or the numbering of clusters differ. Check code that relies on them."
        return "go", "Safe to upgrade: the results are equivalent.", detail
    detail = (
        f"{count(sum(map(_values, histories)), 'value')} compared, and none moved beyond tolerance."
    )
    if "unstable" in boundaries:
        detail += " Output that differs from run to run, such as a timing, was left out."
    return "go", "Safe to upgrade: the results are unchanged.", detail


def _has_steady_results(history: History) -> bool:
    """Whether nothing is unstable but some output, beside results that are stable."""
    unstable = [c for c in history.scenario.changes if c.severity == "unstable"]
    if not unstable:
        return True
    roles = {name: a.role for run in history.runs.values() for name, a in run.about.items()}
    is_output = all(
        c.unstable and {roles.get(n) for n in c.unstable} == {"printed"} for c in unstable
    )
    return is_output and bool(set(roles.values()) - _NO_RESULTS)


def _values(history: History) -> int:
    kept = [names for run in history.runs.values() if (names := compared_names(run))]
    return len(kept[0] & kept[-1]) if kept else 0


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def _gaps(document: Document, histories: list[History]) -> list[str]:
    """Sentences on what was not compared, each covering all the scenarios that share it."""
    troubles: dict[tuple[str, str], list[str]] = {}
    for history in histories:
        # To the atlas, a release that lacks an estimator is a fact, which its notes give.
        lacking = {run.release for run in history.runs.values() if run.status == "skipped"}
        lacking = lacking if document.command == "atlas" else set()
        if lacking and len(history.runs) - len(lacking) < 2:
            continue
        for gap in _gaps_of(history, document.releases, lacking):
            troubles.setdefault(gap, []).append(history.scenario.name)
    return [
        one_line(f"{listing(names, 3)} {what}{why and ': '}{why}").rstrip(".") + "."
        for (what, why), names in troubles.items()
    ]


def _gaps_of(history: History, asked: list[str], lacking: set[str]) -> list[tuple[str, str]]:
    if history.obstacle:
        whys = [trouble(run) for run in history.runs.values()]
        return [(history.obstacle, next(filter(None, reversed(whys)), ""))]
    gaps = []
    mended = {change.old for change in history.scenario.changes if change.severity == "fixed"}
    for stretch in history.stretches:
        if stretch.runs and all(run.release in lacking for run in stretch.runs):
            continue
        if stretch.state == "absent" and (stretch.runs or set(stretch.releases) & set(asked)):
            gaps.append((f"did not run on {stretch.span}", stretch.trouble))
        elif stretch.state == "broken" and not (stretch.change or stretch.releases[-1] in mended):
            gaps.append((f"failed on {stretch.span}", stretch.trouble))
    return gaps


def _first_lost_model(histories: list[History]) -> SavedModelCell | None:
    cells = (cell for history in histories for cell in history.scenario.saved_models)
    upgrades = (cell for cell in cells if version(cell.saved_on) < version(cell.loaded_on))
    return next((cell for cell in upgrades if cell.has_changed), None)


def _saved_models(histories: list[History]) -> list[str]:
    cells = [cell for history in histories for cell in history.scenario.saved_models]
    tried = sum(cell.verdict != "not run" for cell in cells)
    failed = sum(cell.has_changed for cell in cells)
    return [f"Saved models differ or fail in {failed} of {count(tried, 'load')}."] if failed else []
