"""Put together what can be said of scikit-learn's part in one change."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from packaging.version import Version

from harness.errors import WorkError
from harness.explain.budget import OutOfTimeError
from harness.explain.lab import Lab, Setup
from harness.explain.upstream import archive, changelog
from harness.explain.upstream.changelog import ChangelogEntry
from harness.explain.upstream.example import example_script
from harness.explain.upstream.function import ChangedFunctions, locate
from harness.explain.upstream.sides import DivergingCall
from harness.probe.observing.capture.targets import FITS, METHODS
from harness.probe.upstream.releases import short_name
from harness.probe.upstream.search import is_plumbing
from harness.records.upstream import NearEntry, Upstream
from harness.releases.release import PROJECT

MOST_SHOWN = 3
_IN_EVERY_CALL = re.compile(r"BaseEstimator|\w+Mixin|__\w+__")


def find_upstream(lab: Lab, old: Setup, new: Setup, name: str, within: str = "") -> Upstream | None:
    """Return what is known of the change in the call `name`, or None if nothing is.

    The setups should differ in scikit-learn alone: old code can run in the new release only on
    the same Python. Running out of time or being offline only leaves parts out. `within` is the
    class or function that the user called, where that makes the call in turn.
    """
    return _inquire(DivergingCall(lab, old, new, name), within)


def find_upstream_of_attribute(lab: Lab, old: Setup, new: Setup, subject: str) -> Upstream | None:
    """Do the same for a fitted attribute, such as "KMeans.n_iter_", where fits count as equal."""
    model, _, attribute = subject.partition(".")
    with contextlib.suppress(OutOfTimeError, WorkError):
        found = lab.diverge(old, new)
        for call in found.old.calls:
            sides = DivergingCall(lab, old, new, call.name, attribute)
            is_fit = call.subject == model and call.method in FITS
            is_fed_alike = call.name not in found.inherited and found.ledger.is_fed_alike(call.name)
            if attribute and is_fit and is_fed_alike and sides.differs(old, new):
                return _inquire(sides, found.outermost(call.name).subject)
    return None


def _inquire(sides: DivergingCall, within: str) -> Upstream | None:
    upstream = Upstream()
    located = ChangedFunctions()
    with contextlib.suppress(OutOfTimeError, WorkError):
        if not sides.differs(sides.old, sides.new) or not sides.call.api[0].startswith("sklearn"):
            return None
        with contextlib.suppress(OutOfTimeError, WorkError):
            located = locate(sides)
        _add_function(upstream, located)
        _add_entry(upstream, sides, located, within)
        if upstream.mention == "absent":
            upstream.script = example_script(sides, located)
    return None if upstream == Upstream() else upstream


def _add_function(upstream: Upstream, located: ChangedFunctions) -> None:
    if located.functions:
        first, *others = located.functions
        upstream.module, _, upstream.function = first.partition(":")
        upstream.together_with = [name.partition(":")[2] for name in others]
        upstream.evidence = located.evidence


def _add_entry(
    upstream: Upstream, sides: DivergingCall, located: ChangedFunctions, within: str
) -> None:
    old, new = (Version(side.environment.packages[PROJECT]) for side in (sides.old, sides.new))
    if new <= old:
        return
    text = archive.changelog_of(new)
    entries = changelog.entries_between(text, old, new) if text else None
    if entries is None:
        return
    found = entries_naming(changed_code(sides.call.api[1], within, located), entries)
    if (entry := likely_among(found)) is not None:
        upstream.mention, upstream.pull_requests = "likely", entry.pull_requests
        upstream.changelog, upstream.is_fix = entry.text, entry.is_fix
    elif found or not located.new:  # an entry may name a helper that was not seen to run
        upstream.mention = "unclear"
        upstream.nearest = [NearEntry(each.pull_requests, each.text) for each in found[:MOST_SHOWN]]
    else:
        upstream.mention = "absent"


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
