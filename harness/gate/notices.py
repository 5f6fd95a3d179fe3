"""What there is to tell about each ruling, and at which of the user's lines."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from harness.records import Document, Place, Ruling
from harness.report.analysis.reasons import Reason


class Notice(NamedTuple):
    level: Literal["error", "warning", "notice"]
    place: Place
    text: str


def notices(document: Document, ruling: Ruling) -> Iterator[Notice]:
    if ruling.outcome in ("changed", "incomplete"):
        causes = list(_causes(document, ruling))
        here = [cause.text for cause in causes if cause.place == ruling.place]
        yield Notice("error", ruling.place, "\n".join([ruling.summary, *here]))
        yield from (cause for cause in causes if cause.place != ruling.place)
    for warning in ruling.deprecations:
        yield Notice("warning", warning.place or ruling.place, f"newly warns: {warning.message}")
    for remark in ruling.remarks:
        yield Notice("notice", ruling.place, remark)


def _causes(document: Document, ruling: Ruling) -> Iterator[Notice]:
    results = (result for result in document.scenarios if result.name == ruling.scenario)
    for change in (change for result in results for change in result.changes):
        if change.accepted is not None or change.severity == "equivalent":
            continue
        for cause in change.causes:
            reason = Reason(ruling.scenario, cause)
            text = f"{change.old} → {change.new}: {reason.heading} ({reason.proof})."
            text += f" {cause.summary}" + (f"\nFix: {reason.fix}" if reason.fix else "")
            place = Place(cause.file, cause.line, cause.cell) if cause.file and cause.line else None
            yield Notice("error", place or ruling.place, text)
