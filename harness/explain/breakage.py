"""What an error is about: its subject, the statement to edit, and the warning before it."""

import re
from typing import Any

from msgspec.structs import replace

from harness.explain.candidates import mentions
from harness.records import Call, Failure, Run

KEYWORD = re.compile(r"unexpected keyword argument '(\w+)'")
ATTRIBUTE = re.compile(r"'([\w.]+)'(?: object)? has no attribute '(\w+)'")
IMPORT = re.compile(r"cannot import name '?(\w+)|No module named '([\w.]+)'")
_FUNCTION = re.compile(r"([a-z]\w*)\(\) got an unexpected keyword")
_MISSING = re.compile(r"missing (?:a|1) required (?:positional )?argument: '(\w+)'")
_SET_LATER = re.compile(r"Invalid parameter '?(\w+)'? for estimator (\w+)")
_QUOTED_NAME = re.compile(r"[`'\"]+(\w+)")  # a removed name's own farewell message


class Breakage:
    def __init__(self, worked: Run, failed: Run, failure: Failure) -> None:
        self.worked = worked
        self.failure = failure = _underlying(failed, failure)
        self.call = call = self._culprit(failed)
        self.place = (call.configured_at if call else None) or failure.place
        self.given = self._given(call) if call else {}
        self.name = ""  # of the parameter, attribute or import
        message = failure.message
        # A function that is not recorded, such as one that checks an estimator's input.
        named = _FUNCTION.match(message)
        self.helper = named[1] if named and not (call and named[1] in call.name) else ""
        if self.helper and (found := KEYWORD.search(message)):
            self.name, self.subject = found[1], f"{self.helper}.{found[1]}"
        elif call:
            self.name = self._parameter()
            self.subject = f"{call.subject}.{self.name}".rstrip(".")
        elif found := ATTRIBUTE.search(message):
            self.name, self.subject = found[2], f"{found[1]}.{found[2]}"
        elif found := IMPORT.search(message):
            self.subject = found[1] or found[2]
            self.name = self.subject.rpartition(".")[2]
        elif failure.type == "ImportError" and (found := _QUOTED_NAME.match(message.lstrip())):
            self.name = self.subject = found[1]
        else:
            there = [c for c in worked.calls if c.place == failure.place]
            self.subject = there[0].subject if there else failure.type
        # Nothing in it points at scikit-learn: the user's own statement raised it.
        self.is_users_own = not (call or self.name or failure.in_library)
        self.value = self.given.get(self.name, "<unknown>")
        self.quote = self._warning()

    @property
    def is_about_other_object(self) -> bool:
        """Whether it is an attribute that something else than a model lacks, such as an array."""
        found = ATTRIBUTE.search(self.failure.message)
        if found is None or self.call is not None or found[1].startswith("sklearn"):
            return False
        return all(call.subject != found[1] for call in self.worked.calls)

    def recurs_in(self, run: Run) -> bool:
        """Whether a run that finished still has this error inside it."""
        return any(call.name == self.failure.call and call.raised for call in run.calls)

    def _culprit(self, failed: Run) -> Call | None:
        """The call to which the user gave what is at fault. It may only have handed that on."""
        calls, message = {call.name: call for call in failed.calls}, self.failure.message
        call = calls.get(self.failure.call or "")
        if later := _SET_LATER.search(message):  # by `set_params`, or by a search
            return next((c for c in self.worked.calls if c.subject == later[2]), call)
        if call is None or call.method or call.parent not in calls:
            return call
        if keyword := KEYWORD.search(message):  # as `make_scorer` passes on to its metric
            givers = (c for c in reversed(failed.calls) if not c.parent and keyword[1] in c.given)
            return next(givers, call)
        outer = calls[call.parent]
        return outer if any(mentions(message, name) for name in outer.given) else call

    def _parameter(self) -> str:
        message = self.failure.message
        if found := _SET_LATER.search(message) or KEYWORD.search(message):
            return found[1]
        if missing := _MISSING.search(message):  # it was passed, under the name that it had
            told = (w.message for w in self.worked.warnings if mentions(w.message, missing[1]))
            message = next(told, "")
        return next((name for name in self.given if mentions(message, name)), "")

    def _given(self, call: Call) -> dict[str, Any]:
        site = (call.subject, call.configured_at)
        same = (c for c in self.worked.calls if (c.subject, c.configured_at) == site)
        return next((other.given for other in (call, *same) if other.given), {})

    def _warning(self) -> str:
        warnings = [w for w in self.worked.warnings if w.deprecation]
        here = [w for w in warnings if w.place in (self.place, self.failure.place)]
        # A statement may hold several calls, each with a warning of its own.
        here.sort(key=lambda w: not (self.call and mentions(w.call or "", self.call.subject)))
        if self.name:
            word = self.value if isinstance(self.value, str) else self.name
            about = [w for w in here if mentions(w.message, word)]
            about += [w for w in here + warnings if mentions(w.message, self.name)]
            about.sort(key=lambda w: not (w in here and mentions(w.message, self.name)))
        else:
            about = here
        return " ".join(about[0].message.split()) if about else ""


def failure_in(call: Call) -> Failure:
    kind, _, message = call.error.partition(": ")
    return Failure(kind, message, place=call.place, call=call.name, in_library=True)


def _underlying(failed: Run, failure: Failure) -> Failure:
    """A search or a cross-validation in which all fits fail raises an error of its own."""
    inner = None
    fits = [call for call in failed.calls if call.parent and call.method == "fit"]
    level = [call for call in fits if call.parent == failure.call]
    while level and all(call.error for call in level):
        inner = level[0]
        level = [call for call in failed.calls if call.parent == inner.name and call.error]
    return replace(failure_in(inner), place=failure.place) if inner else failure
