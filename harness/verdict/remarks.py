"""What goes with any verdict: what the harness held steady, and what it saw and did not count."""

from harness.probe.observing.capture import LARGE_VARIABLES, TOO_MANY_VARIABLES
from harness.records import Document, Run
from harness.text import listing

_LISTED = 3


def remarks(document: Document) -> list[str]:
    """Return a sentence for each kind of remark that the runs call for."""
    sides = [(s.runs[0], s.runs[-1]) for s in document.scenarios if len(s.runs) > 1]
    sentences = []
    if unseeded := sorted({str(old.unseeded) for old, _ in sides if old.unseeded}):
        sentences.append(
            f"A generator without a fixed seed got the same one on both sides, at "
            f"{listing(unseeded, _LISTED)}."
        )
    if warned := [each for old, new in sides for each in _new_warnings(old, new)]:
        told = listing(list(dict.fromkeys(warned)), _LISTED)
        sentences.append(f"Newly warned of, which may matter on other data: {told}.")
    omitted = {note for runs in sides for run in runs for note in run.omitted}
    return sentences + [note for note in (LARGE_VARIABLES, TOO_MANY_VARIABLES) if note in omitted]


def _new_warnings(old: Run, new: Run) -> list[str]:
    """A deprecation is about later releases. Any other warning is about what the code does now."""
    if not old.status == new.status == "ok":
        return []
    known = {(warning.category, warning.place) for warning in old.warnings}
    return [
        f"{warning.category} at {warning.place}"
        for warning in new.warnings
        if warning.place and not warning.deprecation
        if (warning.category, warning.place) not in known
    ]
