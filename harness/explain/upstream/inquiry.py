"""Put together what can be said of scikit-learn's part in one change."""

import contextlib

from packaging.version import Version

from harness.errors import WorkError
from harness.explain.budget import OutOfTimeError
from harness.explain.lab import Lab, Setup
from harness.explain.upstream import archive, changelog
from harness.explain.upstream.choice import MOST_SHOWN, changed_code, entries_naming, likely_among
from harness.explain.upstream.example import example_script
from harness.explain.upstream.function import ChangedFunctions, locate
from harness.explain.upstream.sides import DivergingCall
from harness.probe.observing.capture.targets import FITS
from harness.records.upstream import NearEntry, Upstream
from harness.releases.release import PROJECT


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
