"""Take back an edit that got past an error, where what lay behind that speaks for another."""

from harness.explain.breakage import new_failures
from harness.explain.editing.names import Import, bindings
from harness.explain.lab import Setup
from harness.explain.proof import applied, prove
from harness.explain.propose import Evidence
from harness.explain.raising import Raises
from harness.explain.roots import Divergence, site_of
from harness.explain.search.mending import Remedy, effective, trusted
from harness.explain.search.state import State
from harness.explain.symptoms import ResultsDiffer
from harness.records import Place

_MOST_ALTERNATIVES = 6


def revise(state: State) -> bool:
    """Each edit that nothing has confirmed is reconsidered once, if a difference starts at it."""
    found = state.divergence
    if (
        state.tries_only_defaults
        or not state.unconfirmed
        or not (found.differences or found.new.error)
    ):
        return False
    places = _starting_places(state)
    for error, remedy in state.unconfirmed[::-1]:
        if _bears_on(state.evidence(error), places):
            state.unconfirmed = [each for each in state.unconfirmed if each[1] is not remedy]
            if _replace(state, error, remedy):
                return True
    return False


def revise_for_error(state: State) -> bool:
    return state.divergence.new.error is not None and revise(state)


def _starting_places(state: State) -> set[Place]:
    """Return the statements where a difference starts."""
    found = state.divergence
    evidence = state.evidence(ResultsDiffer(state.lab, state.old, state.new, frozenset()))
    roots = [root for root in found.roots if site_of(root) not in state.settled]
    starts = [place for root in roots for place in (root.place, root.configured_at)]
    if not found.roots:
        starts = [lead.spot[0] for lead in evidence.comparison.leads if lead.is_value]
    return set(filter(None, starts))


def _bears_on(evidence: Evidence, places: set[Place]) -> bool:
    """Say whether the error was at one of the places, or in an import that they then used."""
    own = evidence.symptom.places
    imports = (each.node for each in evidence.at(*own) if isinstance(each.node, Import))
    bound = {name for node in imports for _, name, _ in bindings(node)}
    there = (node for each in evidence.at(*places) for node in each.nodes)
    return bool(places.intersection(own)) or any(getattr(n, "id", "") in bound for n in there)


def _replace(state: State, error: Raises, remedy: Remedy) -> bool:
    """Try the error's other proposals, each with all the edits that were made after this one."""
    lab = state.lab
    last = max(n for n, edit in enumerate(state.edits) if any(edit is m for m in remedy.moves))
    later = state.edits[last + 1 :]
    if applied(lab, remedy.setup, later) != state.new:
        return False  # something else than edits has been put in since
    for moves in effective(state.evidence(error), _MOST_ALTERNATIVES):
        trial = applied(lab, error.new, [*moves, *later])
        if trial is None or trial == state.new or not _is_better(state, trial):
            continue
        if proof := prove(error, trusted(moves), partly=True):
            state.withdraw(remedy)
            state.edits = state.edits[: len(state.edits) - len(later)]
            state.keep(error, Remedy(proof.moves, proof.setup, proof))
            state.edits += later
            state.new = applied(lab, proof.setup, later) or trial
            state.unconfirmed = [each for each in state.unconfirmed if each[0] is not error]
            return True
    return False


def _is_better(state: State, trial: Setup) -> bool:
    before, after = state.divergence, state.lab.diverge(state.old, trial)
    if after.new.status != "ok" or new_failures(after):
        return False
    return bool(new_failures(before)) or _results(after) < _results(before)


def _results(found: Divergence) -> set[str]:
    return {each.name for each in found.differences if each.role != "fitted"}
