"""An error as a symptom, and what counts as getting past it."""

import ast
import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from harness.explain.api import is_literal, mentions
from harness.explain.breakage import Breakage, new_failures
from harness.explain.editing.program import python_files, source_at, statements_at, text_of
from harness.explain.lab import Setup
from harness.explain.proof import Effect, Move
from harness.explain.roots import Divergence, site_of
from harness.explain.symptoms import RecordedSymptom, signature
from harness.explain.tracing import Spot, TracePair
from harness.records import Failure, Place, Run

_OF_A_BAD_EDIT = ("NameError", "UnboundLocalError", "SyntaxError")


@dataclass(frozen=True)
class Raises(RecordedSymptom):
    """An error that only the new side has, whether or not something catches it."""

    failure: Failure

    @functools.cached_property
    def breakage(self) -> Breakage:
        return Breakage(self.divergence.old, self.divergence.new, self.failure)

    @property
    def places(self) -> list[Place]:
        return list(dict.fromkeys(filter(None, [self.breakage.place, self.failure.place])))

    @property
    def calls(self) -> set[str]:
        found, culprit = self.divergence, self.breakage.call
        own = (c.name for c in found.old.calls if culprit and site_of(c) == site_of(culprit))
        return found.family(own)

    def differs(self, first: Setup, second: Setup) -> bool | None:
        verdicts = self._fails(first), self._fails(second)
        return None if None in verdicts else verdicts[0] != verdicts[1]

    def _fails(self, setup: Setup) -> bool | None:
        found = self.lab.diverge(self.old, setup)
        if any(signature(each)[:2] == signature(self.failure)[:2] for each in new_failures(found)):
            return True
        return False if found.new.status == "ok" else None

    def judge(self, trial: Setup) -> Effect:
        found = self.lab.diverge(self.old, trial)
        if signature(self.failure) in map(signature, new_failures(found)):
            return "unchanged"
        if found.new.status not in ("ok", "error") or not found.new.ran:
            return "failed"
        added = self.added_failure(trial)
        if added and not (self._was_hidden(added, trial) or self._comes_later(added, trial)):
            return "failed"
        if not added and found.only_state_differs:
            return "restored"
        known = {difference.name for difference in self.divergence.differences}
        if found.new.status == "ok" and not added and {d.name for d in found.differences} <= known:
            return "restored"
        calls = self.calls
        outer = {found.outermost(name).name for name in calls}
        is_compared = bool(calls) and all(map(found.completed, outer)) and not calls & found.tainted
        return "restored" if is_compared and not found.differences_in(calls | outer) else "improved"

    def agree(self, first: Setup, second: Setup) -> bool:
        """A later error may end both runs."""
        one, other = (new_failures(self.lab.diverge(self.old, each)) for each in (first, second))
        is_same_end = list(map(signature, one)) == list(map(signature, other))
        return is_same_end and not self.lab.diverge(first, second).differences

    def is_helped_by(self, moves: Sequence[Move], trial: Setup) -> bool:
        """Getting past the error is not enough where the expression is seen to give another value.

        A recorded call is compared by itself, and a difference in it gets a cause of its own.
        """
        is_documented = not any(move.is_from_wording for move in moves)
        if is_documented and (self.calls or self.breakage.sort == "import"):
            return True
        is_back = self.gives_old_value(trial)
        return is_documented if is_back is None else is_back

    def _was_hidden(self, failure: Failure, trial: Setup) -> bool:
        """Say whether the next error was there all along, and is not the trial's own doing."""
        if failure.type in _OF_A_BAD_EDIT:
            return False
        found = self.lab.diverge(self.old, trial)
        before, after = _progress(self.divergence.new), _progress(found.new)
        this, that = self.breakage, Breakage(found.old, found.new, failure)
        is_sooner = after < before and self.failure == self.divergence.new.error
        if is_sooner or (after <= before and self._had_worked(failure.place, trial)):
            return False
        added = found.ledger.rules.fixed_parameters - self.divergence.ledger.rules.fixed_parameters
        if that.name in added - {this.name} and that.sort == "value":
            return False
        if that.sort == "value" and isinstance(that.value, str) and is_literal(that.value):
            return (that.name, that.value) != (this.name, this.value) and self._has(that.value)
        if that.name:
            is_elsewhere = failure.place != self.failure.place or that.owner != this.owner
            return self._has(that.name) and (that.name != this.name or is_elsewhere)
        there = statements_at(self.new.scenario, failure.place)
        texts = (n.value for s in there for n in s.nodes if isinstance(n, ast.Constant))
        if this.name and any(isinstance(t, str) and t and mentions(that.message, t) for t in texts):
            return True  # it is about a word that the statement had all along
        is_other_call = that.sort == "positional" and that.subject != this.subject
        return failure.place != self.failure.place or after > before or is_other_call

    def _had_worked(self, place: Place | None, trial: Setup) -> bool:
        """Say whether the trial edited a statement there that ran to its end before."""
        if place is None or place == self.failure.place:
            return False
        if source_at(trial.scenario, place) == source_at(self.new.scenario, place):
            return False
        trace = self.trace(self.new)
        return trace.has_reached(place) and trace.unfinished(place) is None

    def _comes_later(self, failure: Failure, trial: Setup) -> bool:
        """Say whether the next error is the same statement's, and comes after what raised."""
        if failure.place != self.failure.place or failure.type in _OF_A_BAD_EDIT:
            return False
        return bool(self.gives_old_value(trial))

    @functools.cached_property
    def operation(self) -> Spot | None:
        """The user's expression that raised."""
        return self.trace(self.new).unfinished(self.failure.place)

    def gives_old_value(self, trial: Setup) -> bool | None:
        """Say whether the expression that raised now gives what it gave on the old side.

        Where its value does not show, as a model's does not, an expression around it can tell
        that it does. None: nothing tells.
        """
        if self.operation is None:
            return None
        (place, path), turn = self.operation, self.trace(self.new).count(self.operation)
        traces = self.trace(self.old), self.trace(trial)
        while path:
            olds, news = (trace.sights.get((place, path), [])[turn:] for trace in traces)
            if olds and news and olds[0].size:
                if all(old.has_value_of(new) for old, new in zip(olds, news, strict=False)):
                    return True
                starts = (lead.spot for lead in TracePair(*traces).leads)
                return False if self.operation in starts and not self.calls else None
            path = path.rpartition(".")[0]
        return None

    def _has(self, word: str) -> bool:
        """Say whether the code, or what it passed, had this word before the trial."""
        scenario = self.new.scenario
        files = python_files(scenario, [place.file for place in self.places])
        texts = [text_of(scenario, path) for path in files]
        texts += [repr(call.given) for call in self.divergence.old.calls]
        return any(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", text) for text in texts)

    def disturbs(self, control: Setup) -> bool | None:
        """An edit may leave its mark on a fitted attribute, so long as no result moves."""
        found = self.lab.diverge(self.old, control)
        if found.new.status != "ok" or new_failures(found):
            return None
        results = [d for d in found.differences if d.role != "fitted"]
        has_results = any(
            about.role not in ("fitted", "data") for about in found.old.about.values()
        )
        moved = results if has_results else found.differences
        return not all(is_echo(found, each.name, self.words) for each in moved)

    @property
    def words(self) -> list[str]:
        """The name and the value that the error is about, which an edit will spell otherwise."""
        broken = self.breakage
        about = (broken.name, broken.value) if broken.sort in ("keyword", "value", "key") else ()
        return [word for word in about if isinstance(word, str) and word]

    def describe(self, trial: Setup, effect: Effect) -> str:
        if effect == "improved":
            return "gets past the error"
        return "still raises" if effect == "unchanged" else super().describe(trial, effect)


def is_echo(found: Divergence, name: str, words: Sequence[str]) -> bool:
    """Say whether an output differs only as it shows one of these words, now spelt otherwise."""
    old, new = (str(run.values.get(name, "")) for run in (found.old, found.new))
    if not found.ledger.key(name).is_output:
        return False
    if not (old and new):  # the word is in a key, and so in the value's name
        origin = found.ledger.key(name).origin
        lost = found.old.values.keys() - found.new.values.keys()
        return any(word in each for each in lost if each.startswith(origin) for word in words)
    numbers = [re.findall(r"(?<![\w.])-?\d+\.?\d*", text) for text in (old, new)]
    remaining = iter(numbers[1])  # a word may have become a number, but no number may be lost
    return any(word in old for word in words) and all(n in remaining for n in numbers[0])


def _progress(run: Run) -> int:
    return sum(1 for call in run.calls if not call.parent and not call.raised)
