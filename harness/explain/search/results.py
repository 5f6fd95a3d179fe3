"""The search's steps for differences that no diverging call accounts for."""

from harness.explain.raising import is_echo
from harness.explain.search import unmended
from harness.explain.search.state import State
from harness.explain.symptoms import ResultsDiffer


def mend(state: State) -> bool:
    symptom = _symptom(state)
    if symptom is None or state.tries_only_defaults:
        return False
    keys = map(symptom.divergence.ledger.key, symptom.origins)
    return (any(key.is_joined for key in keys) and state.look_closer()) or state.mend(symptom)


def conclude(state: State) -> None:
    found = state.divergence
    for finding in (each for each in state.findings if not each.is_open):
        if echoes := [d for d in found.differences if is_echo(found, d.name, finding.words)]:
            finding.cause.summary += f" The edit itself shows: {echoes[0].summary}."
            finding.is_open = True
    symptom, lasting = _symptom(state), [f for f in state.findings if f.is_open and not f.words]
    if symptom and state.explains and all(each.cause.kind != "dependency" for each in lasting):
        may_follow = state.is_bypassing or bool(lasting)
        state.add(unmended.of_results(state.evidence(symptom), symptom, state.blamer, may_follow))


def _symptom(state: State) -> ResultsDiffer | None:
    found = state.divergence
    explained = found.family(found.outermost(root.name).name for root in found.roots)
    words = [word for finding in state.findings for word in finding.words]
    origins = {
        found.origin_of(each)
        for each in found.differences
        if found.call_of(each) not in explained and not is_echo(found, each.name, words)
        if each.role != "data" or not state.findings
    }
    if not origins or found.old.status != found.new.status:
        return None
    return ResultsDiffer(state.lab, state.old, state.new, frozenset(origins))
