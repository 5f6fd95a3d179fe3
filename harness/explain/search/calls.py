"""The search's steps for calls that were given the same and gave something else."""

from dataclasses import replace

from harness.explain.budget import OutOfTimeError
from harness.explain.finding import FoundCause, findings_of
from harness.explain.moves import Claim, HandIn, SetDefault
from harness.explain.proof import Proof, applied, concluded, prove
from harness.explain.propose import Evidence
from harness.explain.propose.candidates import Parameters
from harness.explain.propose.defaults import Sieve, claim_of
from harness.explain.propose.saved import is_data_set
from harness.explain.propose.writing import written
from harness.explain.replay import replayed
from harness.explain.roots import Divergence, site_of
from harness.explain.search import revision, unmended
from harness.explain.search.mending import Remedy
from harness.explain.search.state import State
from harness.explain.symptoms import CallDiffers
from harness.records import Call, Cause
from harness.text import spell_parameters


def take_next(state: State) -> bool:
    """Explain the first call that differs. Those with equivalent results come last."""
    found = state.divergence
    roots = [root for root in found.roots if site_of(root) not in state.settled]
    if not roots or state.look_closer():
        return bool(roots)
    root = next((root for root in roots if not _is_equivalent(found, root)), roots[0])
    symptom = CallDiffers(state.lab, state.old, state.new, root.name)
    try:
        if not (state.mend(symptom) or revision.revise(state) or state.admit_unproved()):
            _conclude(state, symptom)
    except OutOfTimeError as error:
        if state.lab.budget.is_chosen:
            raise
        state.settled.add(site_of(root))
        summary = f"It starts in {root.subject}, which is given the same on both sides. {error}"
        state.give_up(summary, root.subject, symptom.places[:1])
    return True


def hand_in(state: State) -> bool:
    """Give the new side the old outputs of the calls that stay different."""
    found = state.divergence
    sites, state.handed_in = state.settled - state.handed_in, set(state.settled)
    own = [call for call in found.old.calls if site_of(call) in sites]
    names = [call.name for call in own if call.method not in ("fit", "partial_fit")]
    family = found.family(call.name for call in own)
    may_hide = found.inherited - family or found.new.status != found.old.status
    if (
        state.tries_only_defaults
        or not names
        or not (may_hide or any(found.call_of(d) not in family for d in found.differences))
    ):
        return False
    trial = HandIn.from_run_of(state.lab, state.old, names, "").apply(state.lab, state.new)
    if state.lab.run(trial).status in ("ok", found.new.status):
        state.new = trial
    return state.new is trial


def _is_equivalent(found: Divergence, call: Call) -> bool:
    return all(each.severity == "equivalent" for each in found.differences_in({call.name}))


def _conclude(state: State, symptom: CallDiffers) -> None:
    evidence, call = state.evidence(symptom), symptom.call
    if not state.explains:
        _settle(state, symptom, [])
    elif state.tries_only_defaults:
        summary = (
            f"{call.subject} differs inside, for the same inputs. No result does, so no experiment "
            "was made. `harness run` looks further."
        )
        cause = Cause(kind="implementation", subject=call.subject, summary=summary)
        _settle(state, symptom, [FoundCause(cause, symptom.places[:1])])
    elif is_data_set(call):
        _conclude_data(state, symptom)
    elif not evidence.package(call.api[0]):
        _settle(state, symptom, unmended.of_call(evidence, symptom, state.blamer, state.findings))
    else:
        alone = replayed(symptom, evidence.defaults)[0] or symptom
        if proof := _lost_default(evidence, alone):
            state.add(findings_of(symptom, proof.moves, proof, state.blamer))
            state.old = applied(state.lab, state.old, proof.moves) or state.old
        else:
            _conclude_implementation(state, symptom, _automatic_choice(evidence, alone))


def _conclude_implementation(
    state: State, symptom: CallDiffers, choice: tuple[SetDefault, bool] | None
) -> None:
    evidence = state.evidence(symptom)
    remedy = _written(evidence, symptom, choice[0]) if choice else None
    if remedy and choice and choice[1]:
        state.keep(symptom, remedy)
        return
    findings = unmended.of_call(evidence, symptom, state.blamer, state.findings)
    if not (remedy and choice and findings):
        _settle(state, symptom, findings)
        return
    cause, fix = findings[0].cause, {choice[0].name: choice[0].value}
    avoidance = f"{spell_parameters(fix)} avoids the code that changed."
    cause.fix, cause.summary = fix, cause.summary.replace(unmended.NO_SETTING, avoidance)
    findings[0].moves, findings[0].is_open = list(remedy.moves), False
    findings[0].places = symptom.places[:1]
    state.new = remedy.setup
    state.add(findings)


def _written(evidence: Evidence, symptom: CallDiffers, move: SetDefault) -> Remedy | None:
    for moves in written(evidence, [symptom.call], [move], move.claim or Claim("")):
        if proof := prove(symptom, moves):
            return Remedy(proof.moves, proof.setup, proof)
    return None


def _settle(state: State, symptom: CallDiffers, findings: list[FoundCause]) -> None:
    """The same class with the same options would only repeat the experiments, wherever it is."""

    def options(call: Call) -> object:
        given = symptom.divergence.olds.get(call.fitted_by or "", call).given
        chosen = {
            name: value if isinstance(value, str | bool) else 0 for name, value in given.items()
        }
        return call.subject, call.method, chosen

    twins = [root for root in symptom.divergence.roots if options(root) == options(symptom.call)]
    state.settled |= set(map(site_of, twins))
    for finding in findings:
        if symptom.call.place in finding.places:
            places = (twin.place for twin in twins if twin.place)
            finding.places = list(dict.fromkeys([*finding.places, *places]))
    state.add(findings)


def _conclude_data(state: State, symptom: CallDiffers) -> None:
    """A data set is a cause only if something else changes with it."""
    found, call = symptom.divergence, symptom.call
    names = [each.name for each in found.old.calls if site_of(each) == site_of(call)]
    label = f"the data of {call.subject} from {state.old.release}"
    proof = prove(symptom, [HandIn.from_run_of(state.lab, state.old, names, label)])
    state.settled.add(site_of(call))
    state.handed_in.add(site_of(call))
    if proof is not None:
        state.new = proof.setup
        others = [each for each in found.differences if found.call_of(each) not in names]
        if others and others == state.divergence.differences:
            return
    moved = found.differences_in({call.name})[0]
    size = f"{moved.changed} of {moved.total} values differ" if moved.total else moved.summary
    summary = f"The data set that {call.subject} returns changed: {size}."
    cause = Cause(kind="data", subject=call.subject, summary=summary)
    state.add([FoundCause(concluded(cause, proof), symptom.places[:1])])


def _lost_default(evidence: Evidence, alone: CallDiffers) -> Proof | None:
    """Where the old option is gone, the new one gives the new numbers on the old release."""
    backward, dotted = alone.between(alone.new, alone.old), ".".join(alone.call.api)
    if alone.name not in backward.divergence.olds or alone.fits[1].api != alone.fits[0].api:
        return None  # an edit put another class in its place
    parameters = Parameters(evidence, backward, dotted)
    proof = Sieve(backward, parameters.suspects(), ()).restoring()
    if proof is None:
        return None
    first, *rest = (move for move in proof.moves if isinstance(move, SetDefault))
    fix = {move.name: move.value for move in (first, *rest)}
    summary = (
        f"{alone.call.subject} now behaves as {spell_parameters(fix)} did on {alone.old.release}. "
        f"No value tried on {alone.new.release} gives the old numbers."
    )
    claim = replace(claim_of(parameters, fix, evidence.package(dotted)), summary=summary, fix=None)
    return replace(proof, moves=(replace(first, claim=claim), *rest))


def _automatic_choice(evidence: Evidence, alone: CallDiffers) -> tuple[SetDefault, bool] | None:
    """Return an option that gives the old numbers, and whether the release's own choice changed.

    If it did not, then what changed is the code that the release chooses.
    """
    dotted = ".".join(alone.call.api)
    parameters = Parameters(evidence, alone, dotted)
    backward = alone.between(alone.new, alone.old)
    for options in parameters.automatic().values():
        if found := next((move for move in options if prove(alone, [move])), None):
            claim = claim_of(parameters, {found.name: found.value}, evidence.package(dotted))
            has_changed = any(prove(backward, [other]) for other in options if other is not found)
            return replace(found, guessed=False, claim=claim), has_changed
    return None
