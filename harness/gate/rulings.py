"""Put the verdict on one scenario into the gate's words, with what accepting it would record."""

from harness.gate.scenario_check import ScenarioCheck
from harness.records import Acceptance, Change, Document, Place, Ruling, ScenarioResult
from harness.text import gist, one_line
from harness.verdict import gaps_of


def ruling_on(document: Document, result: ScenarioResult, check: ScenarioCheck) -> Ruling:
    assert document.verdict is not None
    outcome = document.verdict.outcomes[result.name]
    gaps = gaps_of(result, document)
    ruling = Ruling(
        scenario=result.name,
        outcome=outcome,
        summary="gives the same results",
        place=_place(check),
        remarks=_remarks(check.change),
        deprecations=check.deprecations,
    )
    if outcome == "incomplete":
        ruling.summary = gaps[0]
    elif outcome == "changed":
        failing = [c for c in result.comparisons if c.change and c.accepted is None]
        ruling.pending = _pending(check)
        ruling.summary = failing[0].change
        if ruling.pending.changes:
            ruling.summary = f"differs from {failing[0].old}: {failing[0].change}"
        ruling.remarks += [f"not compared: it {gap}" for gap in gaps]
    elif outcome == "accepted":
        reasons = dict.fromkeys(c.accepted for c in result.comparisons if c.accepted is not None)
        ruling.summary = f"changed, as accepted: {'; '.join(reasons)}"
    elif check.baseline == check.candidate:
        ruling.summary = "runs, and was compared with nothing: no version changed"
    return ruling


def ruling_on_left_out(result: ScenarioResult, path: str) -> Ruling:
    place = Place(path, 1)
    return Ruling(scenario=result.name, outcome="left out", summary=result.gaps[0], place=place)


def ruling_on_model(document: Document, result: ScenarioResult, path: str) -> Ruling:
    """With no revision to start from, a model is carried over or fitted again, not accepted."""
    assert document.verdict is not None
    outcome = document.verdict.outcomes[result.name]
    summary = "gives the same answers"
    if outcome == "incomplete":
        summary = gaps_of(result, document)[0]
    elif outcome == "changed":
        summary = next(found.change for found in result.comparisons if found.change)
    place = Place(path, 1)
    return Ruling(scenario=result.name, outcome=outcome, summary=summary, place=place)


def _pending(check: ScenarioCheck) -> Acceptance:
    timeline, candidate = check.timeline, check.candidate
    failing = check.deprecations if check.fails_on_deprecation else []
    old, new = check.standard.label, candidate.label
    return Acceptance(
        script=timeline.scenario.identity,
        old=new if candidate.is_downgrade else old,
        new=new,
        published=check.can_run_again,
        fingerprint=check.fingerprint(),
        changes=check.found.in_words() if check.found else [],
        values=check.found.values() if check.found else [],
        deprecations=sorted({gist(warning.message) for warning in failing}),
    )


def _place(check: ScenarioCheck) -> Place:
    error = check.timeline.run(check.candidate).error
    places = [error.place] if error else []
    if check.change:
        places += [found.place for found in check.change.differences]
    if check.fails_on_deprecation:
        places += [warning.place for warning in check.deprecations]
    scenario = check.timeline.scenario
    return next(filter(None, places), Place(scenario.model or scenario.path, 1))


def _remarks(change: Change | None) -> list[str]:
    if change is None or change.severity != "equivalent":
        return []
    return [one_line(f"equivalent: {change.summary}")]
