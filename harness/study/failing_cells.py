"""A notebook goes on past the cells that raise on the baseline, as a person in Jupyter would.

Only those cells may raise, and no earlier than they did. Any other error still ends its run.
Each of them is a gap, so such a notebook can be found changed and be ported, but is never safe.
"""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from harness.project import missing_package_advice
from harness.records import Failure, Run
from harness.running import Outcome, Scenario
from harness.text import listing, one_line
from harness.timeline import Timeline

_MOST_NAMED = 3
_LONGEST_ERROR = 200
_INPUTS = ("data", "split", "diagnostic")
_ADVICE = "Mend it, or tag it skip-execution"


class _Raised(msgspec.Struct):
    """As the probe reports it. The line is the cell's own, however deep the error lay."""

    cell: int
    line: int
    error: Failure


def past_failing_cells(timelines: Sequence[Timeline]) -> None:
    """Give each notebook that no stack finished the runs in which it goes on."""
    latest: dict[str, Scenario] = {}
    # A scenario that runs after a notebook needs that notebook to go on too.
    for timeline in sorted(timelines, key=lambda each: len(each.scenario.before)):
        scenario = timeline.scenario
        before = tuple(latest.get(each.name, each) for each in scenario.before)
        if failing := [each.name for each in before if "failing_cells" in each.options]:
            gaps = [f"runs after {name}, some of whose cells raise" for name in failing]
            timeline.scenario = replace(scenario, before=before, gaps=(*scenario.gaps, *gaps))
            _run_anew(timeline)
        _go_on(timeline)
        latest[scenario.name] = timeline.scenario


def _go_on(timeline: Timeline) -> None:
    baseline, scenario = timeline.axis.asked[0], timeline.scenario
    outcome = timeline.outcomes[baseline]
    # If a release finishes it, the error is a finding. Other code has other cells.
    if timeline.code_on or any(each.run.status == "ok" for each in timeline.outcomes.values()):
        return
    if not (first := _raised(outcome)):
        return
    known: list[_Raised] = []
    permissions = timeline.runner.permissions
    # After an error, the later cells could write or send nonsense, and here it would be real.
    while not (permissions.writes or permissions.network) and outcome.run.status != "ok":
        # A missing package or syntax ends even this run, so that another environment is tried.
        raised = _raised(outcome)
        if len(raised) <= len(known):
            break
        known = raised
        outcome = timeline.runner.run_on(_allowing(scenario, known, any_cell=True), baseline)
    if outcome.run.status != "ok" or not _has_substance(outcome.run):
        timeline.scenario = replace(scenario, gaps=(*scenario.gaps, *_gaps(first, baseline.label)))
        return
    raised = _raised(outcome)
    gaps = (*scenario.gaps, *_gaps(raised, baseline.label))
    timeline.scenario = replace(_allowing(scenario, raised, any_cell=False), gaps=gaps)
    timeline.outcomes = {baseline: outcome}
    timeline.runner.map(timeline.run, timeline.axis.asked)


def _run_anew(timeline: Timeline) -> None:
    timeline.outcomes = {}
    timeline.runner.map(timeline.run, timeline.axis.asked)


def _raised(outcome: Outcome) -> list[_Raised]:
    found = outcome.result.get("raised_in_cells", []) if isinstance(outcome.result, dict) else []
    return msgspec.convert(found, list[_Raised])


def _allowing(scenario: Scenario, raised: list[_Raised], any_cell: bool) -> Scenario:
    cells = [(each.cell, each.line, each.error.missing_module) for each in raised]
    options = {**scenario.options, "failing_cells": cells, "tries_every_cell": any_cell}
    return replace(scenario, options=options)


def _has_substance(run: Run) -> bool:
    """Otherwise the first error is all that there is to say, and the run keeps it."""
    return any(
        about.type not in ("text", "str") if about.role == "printed" else about.role not in _INPUTS
        for about in run.about.values()
    )


def _gaps(raised: list[_Raised], baseline: str) -> list[str]:
    """A name that an earlier failure left undefined is no news."""
    own = [each for each in raised if each.error.type != "NameError" or each is raised[0]]
    named = own[:_MOST_NAMED]
    gaps = []
    for each in named:
        error, module = each.error, each.error.missing_module
        advice = f"{missing_package_advice(module)} Or tag it skip-execution" if module else _ADVICE
        message = one_line(error.message.strip().partition("\n")[0], _LONGEST_ERROR)
        gaps.append(
            f"was not seen in cell {each.cell} from line {each.line} on. {advice}. "
            f"On {baseline} it raises {error.type}: {message}".rstrip(": ")
        )
    if rest := [f"{each.cell} ({each.error.type})" for each in raised if each not in named]:
        gaps.append(f"was not seen in more cells that raise on {baseline}: {listing(rest, 30)}")
    return gaps
