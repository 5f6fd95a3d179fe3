"""What an error is about: its subject, the statement to edit, and the warning before it.

All this is read from wording, so it only guides the search.
"""

import re
from typing import Any, Literal

from msgspec.structs import replace

from harness.explain.api import mentions
from harness.explain.roots import Divergence
from harness.records import Call, Failure, Place, Run

Sort = Literal["keyword", "positional", "value", "attribute", "key", "import", "other"]

UNKNOWN = "<unknown>"
_KEYWORD = re.compile(
    r"(?:unexpected keyword argument|[Uu]nknown property|has no property|[Ii]nvalid keyword"
    r"(?: argument)?|[Uu]nrecognized keyword arguments?:?|keyword(?= \w+ is not recog))"
    r" \W{0,2}(\w+)"
)
_POSITIONAL = re.compile(r"takes (?:from \d+ to )?\d+ positional|too many positional")
_MISSING = re.compile(r"missing (?:a|1) required (?:positional )?argument: '(\w+)'")
_SET_LATER = re.compile(r"Invalid parameter '?(\w+)'? for estimator (\w+)")
ATTRIBUTE = re.compile(r"'([\w.]+)'(?: object)? has no attribute '(\w+)'")
_IMPORT = re.compile(r"cannot import name '?(\w+)|No module named '([\w.]+)'")
_REMOVED_NAME = re.compile(r"\s*[`'\"]+([\w.]+)")  # a removed name's own message
_ONE_OF_SEVERAL = re.compile(r"'(\w+)' is not a valid")
_FUNCTION = re.compile(r"(\w+?)(?:\.__init__)?\(\) (?:got|takes|missing)")
_SWALLOWED = re.compile(r"Traceback.*^(\w+(?:Error|Exception)): (.*)", re.DOTALL | re.MULTILINE)


class Breakage:
    def __init__(self, worked: Run, failed: Run, failure: Failure) -> None:
        self.worked = worked
        self.failure = _underlying(failed, failure)
        self.message = self.failure.message
        named = _FUNCTION.search(self.message)
        self.function = named[1] if named else ""  # the one whose signature was not met
        self.call = self._culprit(failed)
        self.place = (self.call.configured_at if self.call else None) or failure.place
        self.given = self._given(self.call) if self.call else {}
        self.owner = self.call.subject if self.call else self.function
        self.sort, self.name = self._sort_and_name()
        self.value = self.given.get(self.name, UNKNOWN)
        if self.sort == "value" and (one := _ONE_OF_SEVERAL.match(self.message)):
            self.value = one[1]
        self.quote = self._warning()

    @property
    def subject(self) -> str:
        """Empty where the error names nothing."""
        return ".".join(filter(None, [self.owner, self.name]))

    @property
    def advice(self) -> str:
        """All that the two releases said about it."""
        return f"{self.quote} {self.message}"

    def _sort_and_name(self) -> tuple[Sort, str]:
        message, kind = self.message, self.failure.type
        if found := _SET_LATER.search(message) or _KEYWORD.search(message):
            return "keyword", found[1]
        if _POSITIONAL.search(message):
            return "positional", ""
        if missing := _MISSING.search(message):  # it was passed, under the name that it had
            told = " ".join(
                w.message for w in self.worked.warnings if mentions(w.message, missing[1])
            )
            return "keyword", next((name for name in self.given if mentions(told, name)), "")
        if self.call and self.failure.in_library:
            named = [name for name in self.given if mentions(message, name)]
            named.sort(key=message.index)
            named += [
                n for n, v in self.given.items() if isinstance(v, str) and f"'{v}'" in message
            ]
            return ("value", named[0]) if named else ("other", "")
        if found := ATTRIBUTE.search(message):
            self.owner = found[1]
            return "attribute", found[2]
        if found := _IMPORT.search(message):
            self.owner, _, name = (found[1] or found[2]).rpartition(".")
            return "import", name
        if kind in ("ImportError", "AttributeError") and (found := _REMOVED_NAME.match(message)):
            self.owner, _, name = found[1].rpartition(".")
            return "import" if kind == "ImportError" else "attribute", name
        if kind == "KeyError" and (found := re.search(r"'([\w -]+)'", message)):
            return "key", found[1]
        if kind == "AttributeError" and message.isidentifier():  # as a Bunch words it
            return "attribute", message
        return "other", ""

    def _culprit(self, failed: Run) -> Call | None:
        """Return the call to which the user gave what is at fault. It may have handed that on."""
        calls = {call.name: call for call in failed.calls}
        call = calls.get(self.failure.call or "")
        if later := _SET_LATER.search(self.message):  # by `set_params`, or by a search
            return next(
                (c for c in (*self.worked.calls, *failed.calls) if c.subject == later[2]), call
            )
        keyword = _KEYWORD.search(self.message)
        is_its_own = call is not None and call.parent is None and call.subject == self.function
        if keyword and not is_its_own and call and (call.parent or call.inputs):
            # As `make_scorer` passes on to its metric.
            givers = (c for c in reversed(failed.calls) if not c.parent and keyword[1] in c.given)
            if giver := next((c for c in givers if c.name != call.name), None):
                return giver
        if call and self.function and self.function not in (call.subject, "__init__"):
            return None  # a method's own argument, or a function that is not recorded
        if call is None or call.method or call.parent not in calls:
            return call
        outer = calls[call.parent]
        return outer if any(mentions(self.message, name) for name in outer.given) else call

    def _given(self, call: Call) -> dict[str, Any]:
        site = (call.subject, call.configured_at)
        same = (c for c in self.worked.calls if (c.subject, c.configured_at) == site)
        return next((other.given for other in (call, *same) if other.given), {})

    def _warning(self) -> str:
        warnings = [w for w in self.worked.warnings if w.deprecation]
        about = here = [w for w in warnings if w.place in (self.place, self.failure.place)]
        # A statement may hold several calls, each with a warning of its own.
        here.sort(key=lambda w: not (self.call and mentions(w.call or "", self.call.subject)))
        if self.name:
            word = self.value if isinstance(self.value, str) else self.name
            about = [w for w in here if mentions(w.message, word)]
            about += [w for w in here + warnings if mentions(w.message, self.name)]
            about.sort(key=lambda w: not (w in here and mentions(w.message, self.name)))
        return " ".join(about[0].message.split()) if about else ""


def new_failures(found: Divergence) -> list[Failure]:
    """Return the errors that only the new run has: those that were caught, then its last."""
    new, failures = found.new, []
    ending = new.error.call or "" if new.error else ""
    raised = [c for c in new.calls if c.error and not getattr(found.olds.get(c.name), "raised", 0)]
    outer = {call.parent for call in raised}
    for call in raised:
        is_the_ending = ending.partition(">")[0] == call.name.partition(">")[0]
        is_same_call = call.name.partition(">")[0] in found.olds
        if call.parent and is_same_call and call.name not in outer and not is_the_ending:
            failures.append(_failure_in(call))
    for name, entry in found.ledger.changes.items():
        if found.ledger.key(name).channel == "caught" and entry.state != "only old":
            kind, _, message = str(new.values[name]).partition(": ")
            handler = new.about[name].place
            place = _tried_before(handler, found) or handler
            there = (c.name for c in reversed(new.calls) if c.raised and c.place == place)
            call_name = next(there, None)
            failures.append(Failure(kind, message, "", place, call_name, None, bool(call_name)))
    if not failures and not any(_SWALLOWED.search(w.message) for w in found.old.warnings):
        for warning in new.warnings:
            if told := _SWALLOWED.search(warning.message):  # a scorer's error becomes a warning
                failures.append(Failure(told[1], told[2].strip(), "", warning.place, warning.call))
    if new.error and found.old.status == "ok":
        failures.append(new.error)
    return failures


def _tried_before(handler: Place | None, found: Divergence) -> Place | None:
    """Return the statement nearest above a handler whose call raised on the new side only."""
    lone = (
        c for c in found.new.calls if c.raised and not getattr(found.olds.get(c.name), "raised", 0)
    )
    places = [call.place for call in lone if call.place and not call.parent]
    above = [p for p in places if handler and p.file == handler.file and p.line <= handler.line]
    return max(above, key=lambda place: place.line, default=next(iter(places), None))


def _failure_in(call: Call) -> Failure:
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
    return replace(_failure_in(inner), place=failure.place) if inner else failure
