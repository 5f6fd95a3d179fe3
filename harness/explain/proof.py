"""The one rule for "verified". Anything may guess at moves; only `prove` concludes.

Only `prove` makes a `Proof`, and only `concluded` marks a cause as verified, for which it takes
one. `tests/explain/test_one_proof.py` forbids any other way.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from msgspec import structs

from harness.explain.bisection import smallest_set
from harness.explain.lab import Lab, Setup
from harness.records import Cause

# What a trial did to a symptom. "improved": it helped, but the old result is not back.
Effect = Literal["restored", "improved", "unchanged", "failed"]

_OTHER_SEEDS = (1, 2)


class Move(ABC):
    """One change to a side of an experiment."""

    # Nothing in either release points to it, so a success may be luck.
    guessed: bool = False
    # It spells out what the old side did anyway, so it must change nothing there.
    is_neutral: bool = False
    # Only an error's wording points to it, so getting past that error does not speak for it.
    is_from_wording: bool = False

    @abstractmethod
    def apply(self, lab: Lab, setup: Setup) -> Setup | None:
        """Return the changed setup, or None if the move cannot be made there."""

    @property
    @abstractmethod
    def words(self) -> str:
        """Name the move for the log of experiments."""


@dataclass(frozen=True)
class Symptom(ABC):
    """One way in which the new side's run is not the old side's."""

    lab: Lab
    old: Setup
    new: Setup

    @abstractmethod
    def differs(self, first: Setup, second: Setup) -> bool | None:
        """Say whether two setups differ in this respect; None if one did not get that far."""

    def judge(self, trial: Setup) -> Effect:
        differs = self.differs(self.old, trial)
        if differs is None:
            return "failed"
        return "unchanged" if differs else "restored"

    def disturbs(self, control: Setup) -> bool | None:
        """Say whether `control`, a variant of the old side, lost the old result."""
        return self.differs(self.old, control)

    def agree(self, first: Setup, second: Setup) -> bool:
        """Say whether two trials that fall short of the old result do so in the same way."""
        return self.differs(first, second) is False

    def is_helped_by(self, moves: Sequence[Move], trial: Setup) -> bool:
        """Say whether moves count that fall short, and that the old side could not be run with."""
        return True

    def describe(self, trial: Setup, effect: Effect) -> str:
        """Put a trial's effect into words."""
        return {
            "restored": f"gives the result of {self.old.release}",
            "improved": f"helps, but does not give the result of {self.old.release}",
            "unchanged": f"does not give the result of {self.old.release}",
            "failed": "does not get that far",
        }[effect]

    def between(self, old: Setup, new: Setup) -> Self:
        return replace(self, old=old, new=new)


@dataclass(frozen=True)
class Disagreement(Symptom):
    """A symptom that a function defines."""

    test: Callable[[Setup, Setup], bool | None]

    def differs(self, first: Setup, second: Setup) -> bool | None:
        return self.test(first, second)


@dataclass(frozen=True)
class Proof:
    """Evidence that `moves` undo a symptom. Only `prove` makes one."""

    moves: tuple[Move, ...]  # each is necessary
    setup: Setup  # the new side with them
    is_complete: bool  # otherwise they help, and something else differs as well
    is_controlled: bool = False  # the old side accepted them, and kept its result


def prove(symptom: Symptom, moves: Sequence[Move], *, partly: bool = False) -> Proof | None:
    """Return a proof for the fewest of `moves` that undo the symptom, if they do.

    They must be sufficient, and each must be necessary. With `partly`, moves that are no guesses
    may fall short of the old result, as they do where two causes meet in one call. Guesses, and
    moves that fall short, must leave the old side as it was. Guesses must also hold under other
    seeds.
    """
    if symptom.judge(symptom.new) == "restored":
        return None
    effect = attempt(symptom, moves)
    may_fall_short = partly and not any(move.guessed for move in moves)
    if effect != "restored" and not (effect == "improved" and may_fall_short):
        return None
    needed = necessary(symptom, moves, effect)
    is_guess = any(move.guessed for move in needed)
    disturbs = _control(symptom, needed) if is_guess or effect != "restored" else None
    if disturbs:
        return None
    if is_guess and not _holds_under_other_seeds(symptom, needed):
        return None
    setup = applied(symptom.lab, symptom.new, needed)
    assert setup is not None
    if effect != "restored" and disturbs is None and not symptom.is_helped_by(needed, setup):
        return None
    return Proof(tuple(needed), setup, effect == "restored", disturbs is False)


def concluded(cause: Cause, proof: Proof | None) -> Cause:
    """Return the cause as verified if there is a proof of it, and otherwise as not verified."""
    return structs.replace(cause, verified=proof is not None)


def applied(lab: Lab, setup: Setup, moves: Sequence[Move]) -> Setup | None:
    """Return `setup` with all the moves, or None if one of them cannot be made."""
    for move in moves:
        moved = move.apply(lab, setup)
        if moved is None:
            return None
        setup = moved
    return setup


def attempt(symptom: Symptom, moves: Sequence[Move]) -> Effect:
    """Make the moves on the new side, and log what that did. It proves nothing."""
    trial = applied(symptom.lab, symptom.new, moves)
    if trial is None or trial == symptom.new:
        return "unchanged"
    effect = symptom.judge(trial)
    symptom.lab.note(trial, spell(moves), symptom.describe(trial, effect))
    return effect


def spell(moves: Sequence[Move]) -> str:
    return " and ".join(dict.fromkeys(move.words for move in moves))


def necessary(symptom: Symptom, moves: Sequence[Move], effect: Effect) -> list[Move]:
    """Return the fewest of the moves that do as much as all of them, whose effect is given."""
    whole = applied(symptom.lab, symptom.new, moves)

    def suffice(numbers: list[int]) -> bool:
        some = [moves[number] for number in numbers]
        found = attempt(symptom, some)
        if found == "restored" or found != effect:
            return found == "restored"
        trial = applied(symptom.lab, symptom.new, some)
        return trial is not None and whole is not None and symptom.agree(trial, whole)

    return [moves[number] for number in smallest_set(range(len(moves)), suffice)]


def _control(symptom: Symptom, moves: Sequence[Move]) -> bool | None:
    """Say whether the moves change the old side's result. It may refuse a later spelling."""
    neutral = [move for move in moves if move.is_neutral]
    control = applied(symptom.lab, symptom.old, neutral)
    if control is None or control == symptom.old:
        return None
    disturbs = symptom.disturbs(control)
    words = {True: "changes its result too", False: "changes nothing", None: "is not accepted"}
    symptom.lab.note(control, f"{spell(neutral)}, as a control,", words[disturbs])
    return disturbs


def _holds_under_other_seeds(symptom: Symptom, moves: Sequence[Move]) -> bool:
    for seed in _OTHER_SEEDS:
        sides = (side.intervened(reseed=seed) for side in (symptom.old, symptom.new))
        other = symptom.between(*sides)
        trial = applied(other.lab, other.new, moves)
        if trial is None or other.judge(trial) != "restored":
            symptom.lab.note(other.new, f"{spell(moves)}, with another seed,", "does not hold")
            return False
    return True
