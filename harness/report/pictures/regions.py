"""Decision regions of two-feature classifiers, with the training and test rows."""

from itertools import groupby

from harness.records import Region, Run
from harness.report.pictures.canvas import ALERT, Canvas, Picture, box, disc, hue, scale
from harness.report.values import is_one_class
from harness.text import clip

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_MOST_POINTS = 200
_WIDTH = 400


def drawable(run: Run) -> dict[str, Region]:
    return {region.call: region for region in run.regions if region.rows and region.rows[0]}


def disagreement(first: Region, second: Region) -> float:
    """The share of the plane in which the two predict different classes."""
    cells = list(zip("".join(first.rows), "".join(second.rows), strict=False))
    return sum(a != b for a, b in cells) / len(cells)


def draw_regions(name: str, run: Run, regions: list[Region], heading: str) -> Picture:
    """One panel, or up to four in two columns."""
    regions = regions[:4]
    width, height = (_WIDTH - 2, 210) if len(regions) == 1 else (_WIDTH // 2 - 6, 140)
    rows = (len(regions) + 1) // 2
    canvas = Canvas(_WIDTH, 44 + rows * (height + 24))
    canvas.text(1, 14, heading, font_size=15, font_weight=700)
    for index, region in enumerate(regions):
        left, top = 1 + index % 2 * (width + 10), 40 + index // 2 * (height + 24)
        canvas.text(left, top - 6, clip(_title(run, region), width // 6))
        _shade(canvas, region, left, top, width, height)
        _scatter(canvas, region, left, top, width, height)
        canvas.frame(left, top, width, height)
        if is_one_class(region):
            note = "one class everywhere"
            canvas.text(left + 6, top + 15, note, fill=ALERT, font_weight=700)
    _legend(canvas, regions)
    return canvas.picture(name, f"Decision regions on {run.release}")


def _title(run: Run, region: Region) -> str:
    """A pipeline is known by its last step."""
    steps = [call for call in run.calls if call.parent == region.call and call.method == "fit"]
    return steps[-1].subject if steps and region.subject == "Pipeline" else region.subject


def _shade(canvas: Canvas, region: Region, left: int, top: int, width: int, height: int) -> None:
    across = scale(0, len(region.rows[0]), left, left + width)
    up = scale(0, len(region.rows), top + height, top)
    outlines: dict[str, list[str]] = {}
    row = 0
    for cells, repeats in groupby(region.rows):
        above, column = row + len(list(repeats)), 0
        for digit, same in groupby(cells):
            end = column + len(list(same))
            patch = box(
                across(column), up(above), across(end) - across(column), up(row) - up(above)
            )
            outlines.setdefault(digit, []).append(patch)
            column = end
        row = above
    for digit, patches in outlines.items():
        canvas.path("".join(patches), fill=hue(_DIGITS.find(digit)), fill_opacity=0.28)


def _scatter(canvas: Canvas, region: Region, left: int, top: int, width: int, height: int) -> None:
    x_from, x_to, y_from, y_to = region.bounds
    across, up = scale(x_from, x_to, left, left + width), scale(y_from, y_to, top + height, top)
    size = 3 if width > _WIDTH / 2 else 2
    markers: dict[int, list[str]] = {}
    rings = []
    for points in (region.train, region.test):
        for x, y, label in points[:: len(points) // _MOST_POINTS + 1]:
            if x_from <= x <= x_to and y_from <= y <= y_to:
                markers.setdefault(label, []).append(_marker(across(x), up(y), label, size))
                if points is region.test:
                    rings.append(disc(across(x), up(y), size + 2.5))
    for label, shapes in markers.items():
        canvas.path("".join(shapes), fill=hue(label))
    canvas.path("".join(rings), stroke="currentColor", stroke_width=0.8)


def _marker(x: float, y: float, label: int, size: int) -> str:
    if label % 3 == 0:
        return box(x - size, y - size, 2 * size, 2 * size)
    if label % 3 == 1:
        return f"M{x:g} {y - size - 1:g}l{size + 1} {2 * size + 1}h{-2 * size - 2}z"
    return disc(x, y, size + 0.3)


def _legend(canvas: Canvas, regions: list[Region]) -> None:
    x, y = 6, canvas.height - 12
    # Panels whose classes differ share no key.
    shared = all(region.classes == regions[0].classes for region in regions)
    for index, label in enumerate(regions[0].classes if shared else []):
        text = clip(f"class {label}" if len(label) < 3 else label, 12)
        if x + 7 * len(text) > _WIDTH - 90:
            break
        canvas.path(_marker(x, y, index, 3), fill=hue(index))
        canvas.text(x + 9, y + 4, text)
        x += 22 + 7 * len(text)
    if any(region.test for region in regions):
        canvas.path(disc(x, y, 5), stroke="currentColor")
        canvas.text(x + 10, y + 4, "test row")
