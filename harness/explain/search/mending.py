"""Put the proposals for one symptom to the proof, and choose among those that hold."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from harness.explain.editing.changes import unbound_by
from harness.explain.lab import Setup
from harness.explain.moves import Edit
from harness.explain.proof import Move, Proof, applied, attempt, necessary, prove, spell
from harness.explain.propose import Evidence, Proposal, last_resorts, propose
from harness.explain.raising import Raises
from harness.explain.symptoms import RecordedSymptom
from harness.records import Failure

_MOST_TRIALS = 32  # proposals for one symptom, beside the last resorts
_MOST_FOLLOW_UPS = 4  # errors that one proposal may lead to, and have mended
_MOST_RIVALS = 3  # further trials, once one has got past an error with other numbers


@dataclass(frozen=True)
class Remedy:
    moves: tuple[Move, ...]
    setup: Setup
    proof: Proof | None  # None: it gets past an error, but changes the old side's result


def mend(evidence: Evidence) -> Remedy | None:
    """Return the first remedy that restores the old result, or else the one that comes closest."""
    symptom, limit = evidence.symptom, math.inf
    partial: list[Remedy] = []

    def has_proof() -> bool:
        return any(remedy.proof for remedy in partial)

    # After a plain edit with a proof, further plain ones may yet restore the rest.
    for trials, proposal in enumerate(effective(evidence, _MOST_TRIALS, has_proof), 1):
        if has_proof() and any(getattr(move, "is_omission", False) for move in proposal):
            continue  # coming closer by chance is no reason to give up what the user chose
        remedy = _tested(evidence, proposal, 0 if has_proof() else _MOST_FOLLOW_UPS)
        if remedy and remedy.proof and _is_enough(symptom, remedy, remedy.proof):
            return _plainest(symptom, remedy, partial)
        if remedy:
            partial.append(remedy)
            limit = min(limit, trials + _MOST_RIVALS) if remedy.proof else limit
        if trials >= limit:
            break
    best = min(partial, key=lambda remedy: _distance(symptom, remedy), default=None)
    return best and _plainest(symptom, best, partial)


def _plainest(symptom: RecordedSymptom, best: Remedy, earlier: list[Remedy]) -> Remedy:
    """Return `best`, unless it adds a class and an earlier remedy gives the same results."""
    lab = symptom.lab
    if (best.proof and best.proof.is_complete) or lab.run(best.setup).status != "ok":
        return best
    if not _adds_class(symptom, best.setup):
        return best
    for remedy in earlier:
        is_finished = lab.run(remedy.setup).status == "ok"
        if is_finished and not lab.diverge(remedy.setup, best.setup).differences:
            return remedy
    return best


def _is_enough(symptom: RecordedSymptom, remedy: Remedy, proof: Proof) -> bool:
    """No rival can do better than a remedy after which nothing new differs in its own calls."""
    is_default = all(getattr(move, "defaults", ()) for move in proof.moves)
    if proof.is_complete or proof.is_controlled or is_default or not isinstance(symptom, Raises):
        return True
    found = symptom.lab.diverge(symptom.old, remedy.setup)
    return not any(root.name in symptom.calls for root in found.roots)


def _distance(symptom: RecordedSymptom, remedy: Remedy) -> tuple[bool, int, float]:
    """A run that stops early has few differences, so how far it gets counts first."""
    found = symptom.lab.diverge(symptom.old, remedy.setup)
    calls = sum(not call.raised and not call.parent for call in found.new.calls)
    missed = 0 if found.new.status == "ok" else max(len(found.old.calls) - calls, 1)
    return remedy.proof is None, missed, round(sum(each.size for each in found.differences), 6)


def _tested(evidence: Evidence, moves: Proposal, follow_ups: int) -> Remedy | None:
    symptom = evidence.symptom
    if proof := prove(symptom, moves, partly=True):
        return Remedy(proof.moves, proof.setup, proof)
    effect, trial = attempt(symptom, moves), applied(symptom.lab, symptom.new, moves)
    if trial is None or effect in ("unchanged", "restored"):
        return None
    is_guess, is_error = any(move.guessed for move in moves), isinstance(symptom, Raises)
    if isinstance(symptom, Raises) and effect == "improved" and is_guess:
        # Later faults hide the results, but what raised may be seen to give its old value.
        is_back = symptom.gives_old_value(trial)
        if is_back is not None:
            return _tested(evidence, trusted(moves), 0) if is_back else None
    elif isinstance(symptom, Raises) and effect == "improved":
        # What is gone has to go somehow. A value that the user chose is never just given up.
        is_gone = symptom.breakage.sort not in ("value", "other")
        if not is_gone or any(move.is_from_wording for move in moves):
            return None
        needed = necessary(symptom, moves, effect)
        return Remedy(tuple(needed), applied(symptom.lab, symptom.new, needed) or trial, None)
    # A guess shows its worth only once the next error is mended too. An old default, or a
    # wrapper, may need another edit before it runs.
    needs_more = effect == "improved" if is_guess else effect == "failed"
    failure = symptom.added_failure(trial)
    if not (needs_more and follow_ups and failure) or (
        is_error and not is_guess and not _adds_code(symptom, trial, failure)
    ):
        return None
    if not is_guess and failure.type == "AssertionError":
        return None  # the code's own check says that the edit computes something else
    following = replace(evidence, symptom=Raises(symptom.lab, symptom.old, trial, failure))
    for more in islice(effective(following, follow_ups), follow_ups):  # fewer at each step
        is_guess_on_guess = is_guess and any(move.guessed for move in more)
        marked = more if is_guess else _as_follow_ups(more)
        remedy = _tested(evidence, [*moves, *marked], 0 if is_guess_on_guess else follow_ups - 1)
        if remedy and remedy.proof and not is_guess and moves[0] not in remedy.moves:
            # Alone, the follow-up has no reason to be there, and gives equal results by chance.
            remedy = _tested(evidence, _as_one([*moves, *remedy.moves]), 0)
        if remedy and remedy.proof:
            return remedy
        is_sure = not any(move.guessed for move in more)
        if is_guess and is_sure and attempt(following.symptom, more) in ("improved", "restored"):
            break  # that error was mended, so the guess is what falls short
    return None


def _as_follow_ups(moves: Proposal) -> Proposal:
    return [replace(move, is_follow_up=True) if isinstance(move, Edit) else move for move in moves]


def _as_one(moves: Proposal) -> Proposal:
    edits = [move for move in moves if isinstance(move, Edit)]
    if len(edits) < len(moves):
        return moves
    changes = [change for edit in edits for change in edit.changes]
    is_neutral = all(edit.is_neutral for edit in edits)
    return [replace(edits[0], label=spell(edits), changes=changes, is_neutral=is_neutral)]


def trusted(moves: Proposal) -> Proposal:
    """Return the moves as no guesses, once a run has spoken for them."""
    return [replace(move, guessed=False) if isinstance(move, Edit) else move for move in moves]


def _adds_code(symptom: RecordedSymptom, trial: Setup, failure: Failure) -> bool:
    """Say whether the trial brings in a class or a file, which may have faults of its own."""
    if failure.place and not (trial.scenario.root / failure.place.file).exists():
        return True
    return _adds_class(symptom, trial)


def _adds_class(symptom: RecordedSymptom, trial: Setup) -> bool:
    before, after = ({c.subject for c in symptom.lab.run(s).calls} for s in (symptom.old, trial))
    return bool(after - before)


def effective(
    evidence: Evidence, most: int, is_served: Callable[[], bool] = lambda: False
) -> Iterator[Proposal]:
    """Yield the proposals that change something, each once: or twice, if first as a guess.

    At most `most` are plain ones. The last resorts follow, unless the caller is served by then.
    """
    symptom, seen = evidence.symptom, list[tuple[Setup, bool]]()

    def is_new(proposal: Proposal) -> bool:
        trial = applied(symptom.lab, symptom.new, proposal)
        is_guess = any(move.guessed for move in proposal)
        if trial is None or trial == symptom.new or (trial, is_guess) in seen:
            return False
        seen.extend([(trial, is_guess), (trial, True)])
        # No run would notice where the code that still needs the import did not run.
        return not unbound_by(symptom.new.scenario, trial.scenario)

    yield from islice(filter(is_new, propose(evidence)), most)
    if not is_served():
        yield from filter(is_new, last_resorts(evidence))
