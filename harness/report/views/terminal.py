"""The end of a run in the terminal: the target, the table, the findings, and last the verdict."""

import re
from collections.abc import Iterator

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from harness.report.analysis import Analysis
from harness.report.analysis.findings import Finding
from harness.report.analysis.patch import OnePatch
from harness.report.analysis.reasons import Reason
from harness.report.analysis.target import TargetSummary
from harness.report.analysis.upstream import upstream_lines
from harness.report.views.terminal_table import STYLES, matrix
from harness.text import abridged, clip, count, listing, one_line, printable

_ASCII = str.maketrans("✗†≠≈↑±▸·→…²", "xx!~^+*.>~2")
_MOST_RESULTS = 8
_MOST_PATCH_LINES = 40
_LONGEST_PATCH_LINE = 400  # a whole notebook may be stored on one line
_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}
_MOST_FINDINGS = 6
_MOST_ITEMS = 4


def show(analysis: Analysis, console: Console) -> None:
    # Only `Text` is printed: a plain string would be read as markup.
    segments = console.render(Group(*_parts(analysis, console.width)))
    if console.options.ascii_only:  # as when output is redirected on Windows
        segments = (Segment(_as_ascii(each.text), each.style) for each in segments)
    console.print(Segments(segments), end="", crop=False)


def _as_ascii(text: str) -> str:
    return text.translate(_ASCII).encode("ascii", "replace").decode()


def _parts(analysis: Analysis, width: int) -> Iterator[RenderableType]:
    yield Text(analysis.scope + "\n")
    if analysis.target and analysis.target.has_news:
        gaps = analysis.verdict.gaps[:_MOST_ITEMS]
        yield from _target(analysis.target, gaps, with_diff=analysis.has_two_sides)
    yield from matrix(analysis, width)
    results = analysis.target.results[:_MOST_RESULTS] if analysis.target else []
    for number, finding in enumerate(analysis.findings[:_MOST_FINDINGS], 1):
        is_told = any(result.shifts == finding.lead.shifts for result in results)
        yield from _finding(number, finding, with_shifts=not is_told)
    if (more := len(analysis.findings) - _MOST_FINDINGS) > 0:
        yield Text(f"\nThe report has {count(more, 'more finding')}.")
    if pending := [entry for entry in analysis.deprecations if entry.pending]:
        yield Text("\nDeprecated, and still to break", "bold")
        yield from _some([f"{entry.when}: {entry.where}: {entry.message}" for entry in pending])
    if analysis.target and analysis.passing:
        yield Text(f"\nOn the way only, and over by {analysis.target.new}", "bold")
        yield from _some([f"{f.boundary}, {f.scope}: {f.lead.summary}" for f in analysis.passing])
    verdict = analysis.verdict
    if verdict.gaps:
        yield Text("\nNot compared", "bold")
        yield from _some(verdict.gaps)
    yield Text()
    notes = [f"{h.scenario.name}: {note}" for h in analysis.histories for note in h.scenario.notes]
    yield from _some(notes, indent=0)
    yield Text(verdict.answer, STYLES[verdict.tone])
    yield from map(Text, filter(None, [verdict.detail, *analysis.notes, verdict.compared]))


def _target(target: TargetSummary, gaps: list[str], with_diff: bool) -> Iterator[RenderableType]:
    """Why a scenario was not run is left to the `gaps`, where those will tell it."""
    yield Text(target.heading, "bold")
    for result in target.results[:_MOST_RESULTS]:
        name = one_line(listing(result.names, 3))
        heading = Text.assemble((result.label, STYLES.get(result.state, "")), "  ", (name, "bold"))
        yield Padding.indent(heading, 1)
        is_a_gap = result.state == "absent" and any(result.words in gap for gap in gaps)
        words = "" if is_a_gap else result.words
        for line in filter(None, [words, _shifts(result.shifts, words)]):
            yield Padding.indent(Text(line), 3)
    if (more := len(target.results) - _MOST_RESULTS) > 0:
        yield Text(f" The report has {more} more.", "dim")
    if target.same:
        names = one_line(listing(target.same), 200)
        yield Padding.indent(Text.assemble(("= same", STYLES["same"]), "  ", names), 1)
    if with_diff:
        yield from _patch(target.patch)
    elif target.patch.files:
        yield Text(f"{target.patch.heading} is in the report.")
    yield Text()


def _patch(patch: OnePatch) -> Iterator[Text]:
    lines = printable(patch.outline).splitlines()
    if lines:
        yield Text(f"\n{patch.heading}", "bold")
    for line in lines[:_MOST_PATCH_LINES]:
        # A line that is broken in two is no longer the code, so that is left to the terminal.
        style = _DIFF_STYLES.get(line[:1], "")
        yield Text(clip(line, _LONGEST_PATCH_LINE), style, overflow="ignore", no_wrap=True)
    if (more := len(lines) - _MOST_PATCH_LINES) > 0:
        yield Text(f"The report has {count(more, 'more line')}.", "dim")
    yield from map(Text, patch.notes)


def _shifts(shifts: list[tuple[str, str, str]], told: str) -> str:
    """Return the headline values that moved, but for those that `told` already gives."""
    moves = re.findall(r"from (\S+) to ([^\s;]+)", told)
    untold = (f"{name} {old} → {new}" for name, old, new in shifts if (old, new) not in moves)
    return one_line(", ".join(untold))


def _some(lines: list[str], indent: int = 2) -> Iterator[RenderableType]:
    for line in lines[:_MOST_ITEMS]:
        yield Padding.indent(Text(abridged(line)), indent)
    if len(lines) > _MOST_ITEMS:
        yield Padding.indent(
            Text(f"The report has {len(lines) - _MOST_ITEMS} more.", "dim"), indent
        )


def _finding(number: int, finding: Finding, with_shifts: bool) -> Iterator[RenderableType]:
    yield Text.assemble(
        f"\n{number}. ",
        (finding.label, STYLES.get(finding.state, "")),
        (f"  {finding.boundary}  ", "bold"),
        one_line(finding.scope),
    )
    summary = finding.lead.summary
    shifts = _shifts(finding.lead.shifts, summary) if with_shifts else ""
    for line in filter(None, [summary, shifts, *finding.remarks]):
        yield Padding.indent(Text(line), 3)
    for reason in finding.reasons[:_MOST_ITEMS]:
        yield Padding.indent(_reason(reason, finding), 3)
    if (more := len(finding.reasons) - _MOST_ITEMS) > 0:
        yield Padding.indent(Text(f"The report has {count(more, 'more cause')}.", "dim"), 3)


def _reason(reason: Reason, finding: Finding) -> Table:
    cause = reason.cause
    elsewhere = reason.scenario != finding.lead.history.scenario.name
    heading = Text.assemble(
        (one_line(reason.heading), "bold"),
        f" in {one_line(reason.scenario)}" if elsewhere else "",
        (f" ({reason.proof})", "green" if cause.verified else "yellow"),
    )
    table = Table.grid(padding=(0, 1))
    table.add_column(style="dim", min_width=5)
    table.add_column(overflow="fold")
    table.add_row("Cause", heading)
    for label, text in (
        ("", abridged(cause.summary)),
        ("At", one_line(f"{reason.place}  {cause.source}", 200)),
        ("Fix", reason.fix),
        *(("", sentence) for sentence in reason.reach),
        *upstream_lines(cause.upstream, cause.reseeding),
    ):
        if text:
            table.add_row(label, Text(printable(text), "cyan" if label == "Fix" else ""))
    return table
