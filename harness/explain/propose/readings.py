"""Propose edits where one of the user's expressions now has another value, shape or type."""

from collections.abc import Iterator
from itertools import islice

from harness.explain.editing.changes import InCode
from harness.explain.feeding import feeding
from harness.explain.moves import Claim, Edit
from harness.explain.proof import applied
from harness.explain.propose import options, recipes
from harness.explain.propose.adapters import Adapter, restoring
from harness.explain.propose.evidence import Evidence, Proposal
from harness.explain.symptoms import RecordedSymptom
from harness.explain.tracing import Lead, Spot, TracedValue, TracePair
from harness.records import Place

_MOST_TRIES = 20
_MOST_OF_ONE_LEAD = 10
_MOST_OPTIONS = 5


def for_leads(evidence: Evidence, symptom: RecordedSymptom) -> Iterator[Proposal]:
    """Edits that bring the two sides closer are kept, as several may be needed for one result."""
    relevant = feeding(evidence.statements, symptom.places)
    comparison, kept = evidence.comparison, list[Edit]()
    tried: set[Spot] = set()
    tries = 0
    while lead := _next_lead(comparison, tried, relevant):
        tried.add(lead.spot)
        for edit in list(_edits(evidence, comparison, lead))[:_MOST_OF_ONE_LEAD]:
            trial = applied(symptom.lab, symptom.new, [*kept, edit])
            if trial is None or trial == applied(symptom.lab, symptom.new, kept):
                continue
            if (tries := tries + 1) > _MOST_TRIES:
                return
            yield [*kept, edit]
            if symptom.is_broken_by(trial):
                continue
            after = TracePair(evidence.old_trace, symptom.trace(trial))
            if _places(after.other_value) < _places(comparison.other_value) or (
                _assigned(after.other_value) < _assigned(comparison.other_value)
            ):
                comparison, kept = after, [*kept, edit]
                break


def _places(spots: set[Spot]) -> set[object]:
    return {place for place, _ in spots}


def _assigned(spots: set[Spot]) -> set[Spot]:
    return {spot for spot in spots if spot[1] in (".value", "after")}


def _next_lead(comparison: TracePair, tried: set[Spot], relevant: set[Place]) -> Lead | None:
    """Take those that may feed the symptom first: values, then types, each in the run's order."""
    leads = (lead for lead in comparison.leads if lead.spot not in tried)
    leads = (lead for lead in leads if lead.is_value or lead.spot[0] in relevant or not relevant)
    return min(leads, key=lambda at: (at.spot[0] not in relevant, not at.is_value), default=None)


def _edits(evidence: Evidence, comparison: TracePair, lead: Lead) -> Iterator[Edit]:
    package = evidence.package(lead.maker)
    if not package:
        return
    yield from recipes.for_lead(evidence, lead)
    if lead.is_in_place:
        return
    parts = lead.maker.split(".")
    subject = ".".join(parts[-2:] if parts[-2][0].isupper() else parts[-1:])
    is_reshaped = lead.is_value or lead.old.shape != lead.new.shape
    for edit in islice(options.of_call(evidence, comparison.new, lead.spot), _MOST_OPTIONS):
        if is_reshaped or "dtype" in (edit.claim.fix or ()):
            yield edit
    adapted = [(lead.node, template) for template in restoring(lead.old, lead.new)]
    has_one_type = len(lead.old.dtypes) == len(lead.new.dtypes) == 1
    if lead.is_value and has_one_type and lead.old.dtypes != lead.new.dtypes:
        # It was worked out in a wider type, which one of its operands can be given.
        for (place, path), sights in list(comparison.new.sights.items()):
            is_operand = place == lead.spot[0] and path.rpartition(".")[0] == lead.spot[1]
            if is_operand and sights and sights[0].dtypes == lead.new.dtypes:
                node = comparison.new.nodes[place, path][1]
                adapted.insert(0, (node, f"{{}}.astype('{lead.old.dtypes[0]}')"))
    places = (lead.statement.place,)
    says = f"{subject} gave {_words(lead.old)}, and now gives {_words(lead.new)}."
    if _words(lead.old) == _words(lead.new):
        says = f"{subject} gives its result with other labels, or in another order."
    for node, template in adapted:
        adapter = Adapter.around([node], template)
        claim = Claim(subject, package=package, summary=says, places=places)
        yield Edit(adapter.words, [InCode(adapter, places)], claim, is_neutral=False)


def _words(sight: TracedValue) -> str:
    shape = f" of shape {sight.shape}" if sight.shape else ""
    dtypes = [dtype for dtype in sight.dtypes if dtype != sight.type_name]
    return f"{sight.type_name}{shape}" + (f" with {', '.join(dtypes)}" if dtypes else "")
