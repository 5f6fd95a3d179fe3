"""Learn from two runs of one stack which cells of which values differ, and for what reason."""

import numpy as np

from harness.compare import orders
from harness.compare.entries import Entry, Variation
from harness.compare.inputs import inputs_agree
from harness.compare.ledger import OUTCOME, Ledger
from harness.compare.matching import matched_calls
from harness.probe import excuses, names
from harness.probe.observing.capture import IN_WORKERS

_WHOLLY = Variation(None)
_NO_CELLS = np.array([], dtype=int)


def variations_in(ledger: Ledger) -> dict[str, Variation]:
    """Return what the ledger of a run and its repeat shows beyond what was known."""
    known = ledger.rules.variations
    moved = {name: e for name, e in ledger.entries.items() if name != OUTCOME and _has_moved(e)}
    found = {
        name: _merged(_of_entry(ledger, name, entry), known.get(name))
        for name, entry in moved.items()
    }
    moved_calls = {ledger.about[name].call for name in moved if name in ledger.about}
    fed = _fed_at_random(ledger, moved_calls)
    for name, about in ledger.old.about.items():
        if about.call in fed and about.role != "diagnostic" and known.get(name) is not _WHOLLY:
            found[name] = _WHOLLY
    if ledger.old.status != ledger.new.status and OUTCOME not in known:
        found[OUTCOME] = _WHOLLY
    return found


def sizes_in(ledger: Ledger) -> dict[str, Variation]:
    """Return the outputs that moved in a run with skewed sizes, and not in a plain repeat."""
    known = ledger.rules.variations
    return {
        name: _merged(Variation(entry.shift.cells, excuses.SIZE), known.get(name))
        for name, entry in ledger.moved.items()
        if ledger.key(name).is_output and entry.shift and entry.shift.is_in_readings
    }


def _has_moved(entry: Entry) -> bool:
    return entry.state != "unstable" and (entry.shift is not None or entry.state == "unseen")


def _of_entry(ledger: Ledger, name: str, entry: Entry) -> Variation:
    """The clock and entropy are held steady, so what still varies has no excuse as a rule."""
    shift = entry.shift
    if shift is None or shift.cells is None or not ledger.key(name).is_output:
        return _WHOLLY
    if shift.orders:
        return Variation(_NO_CELLS, excuses.SET_ORDER, shift.orders)
    is_reading = shift.is_in_readings and _is_foreign_log(ledger, name)
    return Variation(shift.cells, excuses.VARIES if is_reading else "")


def _is_foreign_log(ledger: Ledger, name: str) -> bool:
    """Compiled code and other programs write down their own clocks, which cannot be set."""
    if name.startswith(names.STREAMS):
        return IN_WORKERS not in ledger.old.omitted  # or the user's own workers may have printed it
    return name.startswith(names.TEXT) and ledger.key(name).part == names.BY_LIBRARY


def _merged(found: Variation, known: Variation | None) -> Variation:
    if known is None:
        return found
    if found.cells is None or known.cells is None:
        return _WHOLLY
    cells = np.union1d(found.cells, known.cells)
    free = orders.merged(found.orders, known.orders)
    return Variation(cells, found.excuse and known.excuse, free)


def _fed_at_random(ledger: Ledger, moved_calls: set[str | None]) -> set[str]:
    """Random inputs can give the same few outputs twice by luck, so follow them downstream."""
    fed = {a.name for a, b in matched_calls(ledger.old, ledger.new) if not inputs_agree(a, b)}
    for call in ledger.old.calls:
        if call.fitted_by and (call.fitted_by in fed or call.fitted_by in moved_calls):
            fed.add(call.name)
    return fed
