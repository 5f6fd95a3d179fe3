"""Choose the entries of the changelog that may be about a change. No experiment can prove one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from harness.explain.upstream.changelog import ChangelogEntry
from harness.explain.upstream.function import ChangedFunctions
from harness.probe.observing.capture.targets import METHODS
from harness.probe.upstream.releases import short_name
from harness.probe.upstream.search import is_plumbing

MOST_SHOWN = 3
_IN_EVERY_CALL = re.compile(r"BaseEstimator|\w+Mixin|__\w+__")


@dataclass(frozen=True)
class ChangedCode:
    """The names under which a changelog may tell of a change."""

    called: str  # the class or function: "StratifiedKFold"
    proved: frozenset[str] = frozenset()  # the functions that make the change: "_make_test_folds"
    helpers: frozenset[str] = frozenset()  # the other classes and functions that lead to them


def changed_code(called: str, within: str, located: ChangedFunctions) -> ChangedCode:
    """Return the names for a call, which the class or function `within` made for the user.

    Where no function was found, all that ran counts as a helper.
    """
    ran: dict[str, list[str]] = located.new.get("ran", {})
    compiled = {call["name"]: call["callers"] for call in located.new.get("compiled", ())}
    callers = compiled | ran
    if located.functions:
        helpers = [name for each in located.functions for name in (each, *callers.get(each, ()))]
    else:
        helpers = [name for name in callers if not is_plumbing(name)]
    parts = [part for name in helpers for part in short_name(name).split(".")]
    proved = [short_name(name).rpartition(".")[2] for name in located.functions]
    classes = located.new.get("classes", ())
    return ChangedCode(called, _telling(proved), _telling([within, *parts, *classes]))


def entries_naming(code: ChangedCode, entries: Sequence[ChangelogEntry]) -> list[ChangelogEntry]:
    """Return one entry for each change that names the code, the closest first."""
    names = {code.called, *code.proved, *code.helpers}
    found = [entry for entry in entries if entry.names & names]
    # "Changed models" repeats changes, often as a bare list of classes with no pull request.
    if any(not entry.changes_models for entry in found):
        found = [entry for entry in found if entry.pull_requests or not entry.changes_models]
    found.sort(
        key=lambda entry: (
            entry.names.isdisjoint(code.proved),
            code.called not in entry.names,
            not entry.changes_models,
            not entry.is_fix,
        )
    )
    kept: list[ChangelogEntry] = []
    for entry in found:
        if all(set(entry.pull_requests).isdisjoint(each.pull_requests) for each in kept):
            kept.append(entry)
    return kept


def likely_among(found: Sequence[ChangelogEntry]) -> ChangelogEntry | None:
    """Return the only entry, if the changelog itself lists it as a fix or a changed model."""
    if len(found) == 1 and (found[0].is_fix or found[0].changes_models):
        return found[0]
    return None


def _telling(names: Sequence[str]) -> frozenset[str]:
    """Return the names that set some code apart. Every estimator has a `fit`."""
    return frozenset(n for n in names if n not in METHODS and not _IN_EVERY_CALL.fullmatch(n))
