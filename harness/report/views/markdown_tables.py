"""The tables of the Markdown reports."""

from collections.abc import Iterator

from harness.report.analysis import Analysis
from harness.report.analysis.history import History, Stretch
from harness.report.analysis.saved_models import MARKS, model_grids
from harness.report.analysis.standing import Standing, standings, tally
from harness.report.analysis.target import TargetSummary
from harness.report.values import is_one_class
from harness.report.views.markdown_text import bullets, code, folded, join, table, text
from harness.text import listing, span

# Past this many scenarios, a column or a section for each no longer fits a page.
FEW_SCENARIOS = 10

_STANDINGS: dict[Standing, str] = {"good": "✅ good", "bad": "❌ bad", "unknown": "❔ unknown"}


def good_and_bad(analysis: Analysis) -> str:
    histories, columns = analysis.histories, analysis.columns
    if len(histories) > FEW_SCENARIOS:
        counted = (
            [text(span(column)), *(str(counts[standing]) for standing in _STANDINGS)]
            for column, counts in zip(columns, tally(histories, columns), strict=True)
        )
        return table(["scikit-learn", *_STANDINGS.values()], counted)
    every = [(history, standings(history)) for history in histories]
    rows = (
        [text(span(column)), *(_standing(h, column, *each[column[0]]) for h, each in every)]
        for column in columns
    )
    header = (
        "<br>".join([text(h.scenario.name), *map(text, _first_caption(h))]) for h in histories
    )
    return table(["scikit-learn", *header], rows)


def _first_caption(history: History) -> list[str]:
    return list(history.captions.values())[:1]


def _standing(history: History, column: list[str], standing: Standing, stretch: Stretch) -> str:
    if standing == "unknown":
        return text(stretch.label if stretch.state != "fixed" else "? runs again")
    word = "💥 fails" if stretch.state == "broken" else _STANDINGS[standing]
    if standing == "good" and any(map(is_one_class, stretch.runs[0].regions)):
        word = "⚠️ one class"  # as it was on the oldest release, but nobody would call it good
    if stretch.state == "removed":
        word = stretch.label
    figures = dict(history.figures(stretch))
    word += "".join(
        f" {text(figures[name])}" for name in _first_caption(history) if name in figures
    )
    return word if any(run.release in column for run in stretch.runs) else f"*{word} (inferred)*"


def results(target: TargetSummary, limit: int) -> str:
    rows = [
        [
            listing([code(name) for name in result.names]),
            text(result.label),
            "<br>".join(
                map(text, [result.words, *(f"{n} {a} → {b}" for n, a, b in result.shifts)])
            ),
        ]
        for result in target.results[:limit]
    ]
    if (more := len(target.results) - limit) > 0:
        rows.append([f"{more} more", "", "They are in report.html."])
    if target.same:
        rows.append([listing([code(name) for name in target.same]), text("= same"), ""])
    return table(["Scenario", "Result", "What"], rows)


def moves(target: TargetSummary) -> str:
    rows = ([text(word or "none") for word in move] for move in target.moves)
    return table(["Package", text(target.old), text(target.new)], rows)


def stretches(history: History) -> str:
    def row(stretch: Stretch) -> list[str]:
        figures = dict(history.figures(stretch))
        inferred = f", *{len(stretch.inferred)} inferred*" if stretch.inferred else ""
        moved = stretch.change.summary if stretch.change else ""
        return [
            text(stretch.span),
            f"{stretch.run_count}{inferred}",
            text(stretch.label),
            *(text(figures.get(name, "")) for name in history.captions.values()),
            text(stretch.trouble or moved),
        ]

    header = [
        "scikit-learn",
        "Run",
        "Result",
        *map(text, history.captions.values()),
        "What happened",
    ]
    return table(header, map(row, history.stretches))


def timelines(histories: list[History]) -> str:
    """A line for each scenario, naming the releases at which it enters a state."""

    def steps(history: History) -> Iterator[str]:
        for stretch in history.stretches:
            step = text(f"{stretch.releases[0]} {stretch.label}")
            yield f"**{step}**" if stretch.state in ("broken", "removed", "changed") else step

    rows = ([code(history.scenario.name), ", ".join(steps(history))] for history in histories)
    return table(["Scenario", "From each release on"], rows)


def deprecations(analysis: Analysis) -> str:
    rows = (
        [
            f"**{entry.when}**" if entry.pending else f"{entry.when} (no longer warns)",
            text(entry.warned),
            code(entry.where),
            text(entry.message),
        ]
        for entry in analysis.deprecations
    )
    return table(["Due in", "Warned on", "Where", "Warning"], rows)


def saved_models(history: History) -> Iterator[str]:
    words = {verdict: f"{mark} {verdict}" for verdict, (mark, _) in MARKS.items()}
    marks = {verdict: mark for verdict, (mark, _) in MARKS.items()}
    for grid in model_grids(history.scenario):
        shown = marks if grid.is_dense else words
        rows = (
            [text(saved), *(shown[cell.verdict] if cell else "" for cell in cells)]
            for saved, cells in grid.rows.items()
        )
        parts = [
            table(["Saved on ↓, loaded on →", *map(text, grid.loaded_on)], rows),
            ", ".join(words.values()) if grid.is_dense else "",
            bullets(text(f"{where}: {detail}") for where, detail in grid.troubles),
        ]
        yield f"Saved model {code(grid.model)}:"
        yield folded(grid.tally, join(parts)) if grid.is_dense else join(parts)
