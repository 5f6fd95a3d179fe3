"""Line charts: values across the releases, and a recorded curve."""

from math import prod

from harness.records import Run
from harness.report.analysis.history import History
from harness.report.analysis.states import HARMFUL
from harness.report.pictures.canvas import ALERT, Canvas, Picture, disc, hue, scale
from harness.report.values import is_nested, number, numbers
from harness.text import clip

_WIDTH, _LEFT, _RIGHT = 640, 62, 624
_PANEL = 88
_MOST_LINES = 8


def draw_trends(history: History) -> Picture | None:
    """A panel for each of a few values, with a dashed line at every boundary."""
    runs = [run for run in history.runs.values() if run.ran]
    series = _series(history, runs)
    if not series or len(runs) < 3:
        return None
    bottom = 18 + len(series) * _PANEL
    canvas = Canvas(_WIDTH, bottom + 58)
    across = scale(-0.5, len(runs) - 0.5, _LEFT, _RIGHT)
    positions = {run.release: index for index, run in enumerate(runs)}
    starts = {s.releases[0]: s.state for s in history.stretches if s.change and s.state in HARMFUL}

    for release, state in starts.items():
        x = across(positions[release] - 0.5)
        colour = "currentColor" if state == "slight" else ALERT
        canvas.path(f"M{x} 4V{bottom}", stroke=colour, stroke_dasharray="4 3")
    for index, run in enumerate(runs):
        if index % (len(runs) // 30 + 1) == 0 or run.release in starts:
            x, y = across(index) + 4, bottom + 10
            failed = run.status != "ok"
            canvas.text(
                x,
                y,
                ("✗ " if failed else "") + run.release.removesuffix(".post1"),
                fill=ALERT if failed else "currentColor",
                font_size=11,
                font_weight=700 if run.release in starts else 400,
                text_anchor="end",
                transform=f"rotate(-55 {x:g} {y})",
            )
    for panel, (name, points) in enumerate(series.items()):
        placed = [(across(index), items) for index, items in enumerate(points)]
        _panel(canvas, name, placed, 18 + panel * _PANEL)
    canvas.path(f"M{_LEFT} {bottom}H{_RIGHT}", stroke="currentColor", stroke_opacity=0.4)
    return canvas.picture("trend", "Across the releases; dashed lines mark the changes")


def _series(history: History, runs: list[Run]) -> dict[str, list[list[float]]]:
    """The headline numbers, then small recorded or fitted arrays, such as coefficients."""
    arrays = {
        name: about.role
        for run in runs
        for name, about in run.about.items()
        if name in history.moved
        and about.type.startswith("float")
        and (about.shape or about.role == "fitted")
        and prod(about.shape) <= 100
        and not (is_nested(name) or about.against)
    }
    recorded = [name for name, role in arrays.items() if role == "recorded"]
    fitted = [name for name, role in arrays.items() if role == "fitted"]
    fitted.sort(key=lambda name: -history.moved[name])
    series: dict[str, list[list[float]]] = {}
    for name in [*history.headline, *(recorded or fitted)]:
        points = [numbers(run, name)[:_MOST_LINES] for run in runs]
        if sum(map(bool, points)) > 1 and points not in series.values():
            series[name] = points
        if len(series) == 4:
            break
    return series


def _panel(canvas: Canvas, name: str, points: list[tuple[float, list[float]]], top: int) -> None:
    every = [item for _, items in points for item in items]
    low, high = min(every), max(every)
    # A floor under the range keeps rounding noise from looking like a cliff.
    margin = max(0, max(abs(low), abs(high), 1e-4) * 0.05 - (high - low)) / 2
    up = scale(low - margin, high + margin, top + _PANEL - 24, top + 12)
    if max(len(items) for _, items in points) == _MOST_LINES:
        name += f" (the first {_MOST_LINES})"
    canvas.text(_LEFT, top - 2, clip(name, 80), font_weight=700)
    for value in [low, high] if up(low) - up(high) > 10 else [high]:
        canvas.text(_LEFT - 6, up(value) + 4, number(float(value)), text_anchor="end", font_size=11)
        canvas.path(f"M{_LEFT} {up(value)}H{_RIGHT}", stroke="currentColor", stroke_opacity=0.15)
    for line in range(max(len(items) for _, items in points)):
        outline, dots, previous = "", "", None
        for x, items in points:
            if line >= len(items):
                previous = None
                continue
            y = up(items[line])
            outline += f"M{x} {y}" if previous is None else f"H{(previous + x) / 2:g}V{y}H{x}"
            dots += disc(x, y, 2.5)
            previous = x
        canvas.path(outline, stroke=hue(line), stroke_width=1.5)
        canvas.path(dots, fill=hue(line))


def draw_curves(run: Run) -> list[Picture]:
    """Each value that was recorded against another, with its minimum marked."""
    pictures: list[Picture] = []
    for name, about in run.about.items():
        if about.against is None or len(pictures) == 4:
            continue
        xs, ys = numbers(run, about.against), numbers(run, name)
        if len(xs) != len(ys) or len(xs) < 2:
            continue
        canvas = Canvas(400, 270)
        across, up = scale(min(xs), max(xs), 64, 386), scale(min(ys), max(ys), 206, 34)
        least, at = min(zip(ys, xs, strict=True))
        canvas.frame(56, 24, 338, 206)
        canvas.text(56, 16, clip(name, 50), font_weight=700)
        canvas.text(225, 264, clip(about.against, 50), text_anchor="middle", font_weight=700)
        for x, anchor in ((min(xs), "start"), (max(xs), "end")):
            canvas.text(across(x), 246, number(x), text_anchor=anchor)
        for y in (min(ys), max(ys)):
            canvas.text(50, up(y) + 4, number(y), text_anchor="end")
        outline = "L".join(f"{across(x)} {up(y)}" for x, y in zip(xs, ys, strict=True))
        canvas.path(f"M{outline}", stroke=hue(0), stroke_width=2)
        canvas.path(f"M{across(at)} 24V230", stroke=ALERT, stroke_dasharray="4 3")
        canvas.path(disc(across(at), up(least), 4), fill=ALERT)
        side, shift = ("start", 8) if across(at) < 225 else ("end", -8)
        label = f"minimum at {number(at)}"
        canvas.text(across(at) + shift, 223, label, fill=ALERT, font_weight=700, text_anchor=side)
        caption = f"{name} against {about.against} on {run.release}: {label}"
        pictures.append(canvas.picture(f"curve{len(pictures) + 1}", caption))
    return pictures
