"""Why a ledger without a change may still prove nothing. Each reason follows a scenario's name."""

import re

from harness.compare import tolerance, wording
from harness.compare.entries import NOT_REACHED
from harness.compare.ledger import OUTCOME, Ledger
from harness.probe import names
from harness.text import listing


def gaps_in(ledger: Ledger, needs_results: bool) -> list[str]:
    """Unless it `needs_results`, finishing is result enough, as it is for a test."""
    old, new = ledger.old, ledger.new
    if OUTCOME in ledger.rules.variations:
        return ["fails on only some runs of one release"]
    if "ok" not in (old.status, new.status):
        if ledger.rules.compares_failures:
            return []
        return [f"finishes on neither side. On {new.release} it {wording.describe_failure(new)}"]
    gaps = [*old.stopped, *new.stopped, *old.unseen, *new.unseen]
    if unstable := ledger.having("unstable"):
        labels = list(dict.fromkeys(wording.label_of(ledger, name) for name in unstable))
        advice = f": seed what is random (see {old.unseeded})" if old.unseeded else ""
        gaps.append(
            f"gives other results on every run of one release, in {listing(labels, 3)}{advice}"
        )
    for name in ledger.having("unseen"):
        if (entry := ledger.entries[name]) is not NOT_REACHED:
            gaps.append(f"gives {wording.label_of(ledger, name)}, which {entry.reason}")
    if ledger.has_finished and needs_results:
        gaps += _lack_of_results(ledger)
    return list(dict.fromkeys(gaps))


def _lack_of_results(ledger: Ledger) -> list[str]:
    outer = [call for call in ledger.new.calls if call.parent is None]
    if outer and outer[-1].raised:
        return [f"got no further than {outer[-1].name}, whose error it catches"]
    results = (name for name in ledger.old.about if _is_result(ledger, name))
    first = next(results, None)
    if first is None:
        return ["recorded nothing to compare: it has to use scikit-learn, or `record` a value"]
    overrides = ledger.rules.overrides
    if tolerance.is_ignored(ledger.key(first), overrides) and all(
        tolerance.is_ignored(ledger.key(name), overrides) for name in results
    ):
        return ["recorded nothing to compare but what the settings ignore"]
    return []


def _is_result(ledger: Ledger, name: str) -> bool:
    """This is the one rule for what counts as a result."""
    about, key = ledger.about[name], ledger.key(name)
    if name not in ledger.new.about or about.excuse or key.channel in ("caught", "variable"):
        return False
    if name in ledger.rules.variations and ledger.entries[name].state == "excused":
        return False  # a timing
    if names.SETTINGS in key.part:
        return False
    if key.channel == "printed" and about.type == "text":
        return bool(re.search(r"\d", str(ledger.old.values[name])))  # and not a mere caption
    if about.role in ("data", "split"):
        return ledger.rules.minds_inputs
    return about.role != "diagnostic"
