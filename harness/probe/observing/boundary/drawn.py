"""What is drawn in a figure, in terms that hold for every matplotlib: points, heights and words."""

from typing import Any, Dict, Iterator, List, Tuple

from ... import names
from ...intercept import intercept
from . import styles

Part = Tuple[str, Any]  # its kind, and a table of numbers or a text

_CONTOUR = "_harness_contour"  # marks the artists of a contour plot, with its heights
_NAMING = ("FixedFormatter", "FuncFormatter", "StrCategoryFormatter")


def watch_contours(module: Any) -> None:
    """Each version traces contours differently, so the heights are taken as they go in."""

    def construct(original: Any, args: Any, kwargs: Any) -> Any:
        axes = args[1]
        before = set(map(id, axes.collections))
        original(*args, **kwargs)
        heights = list(args[4:5] or args[2:3])  # after the coordinates, if those are given
        heights += [levels for levels in (*args[5:6], kwargs.get("levels")) if levels is not None]
        for artist in axes.collections:
            if id(artist) not in before:
                setattr(artist, _CONTOUR, heights)
                heights = []  # only the first of them carries the heights

    intercept(module.ContourSet.__init__, construct)


def contents(figure: Any) -> Iterator[Tuple[str, Any, styles.Libraries]]:
    """Yield the path and the value of each part, and the libraries that have a say in it."""
    every = list(figure.get_axes())
    for axes in every:
        every += getattr(axes, "child_axes", ())  # insets, which the figure does not list
    mappables = [each for axes in every for each in (*axes.images, *axes.collections)]
    bars = [getattr(getattr(each, "colorbar", None), "ax", None) for each in mappables]
    shown = [axes for axes in every if axes not in bars and axes.get_label() != "<colorbar>"]
    for number, axes in enumerate(shown, 1):
        data = [(kind, value, ()) for kind, value in sorted(_gathered(_parts(axes)).items())]
        style = [(f"{names.STYLE}/{kind}", value, by) for kind, value, by in styles.of_axes(axes)]
        for kind, value, libraries in [*data, *style]:
            yield f"/{number}/{kind}", value, libraries
    in_legends = [text for legend in figure.legends for text in legend.get_texts()]
    words = [text.get_text() for text in (*figure.texts, *in_legends)]
    keys = [axes for axes in every if axes not in shown]
    words += filter(None, (axes.get_xlabel() + axes.get_ylabel() for axes in keys))
    if any(words):
        yield "/title", "\n".join(words), ()


def _gathered(parts: Iterator[Part]) -> Dict[str, Any]:
    """Join the parts of one kind: how many artists a library makes of them is its own affair."""
    import numpy as np

    groups: Dict[str, List[Any]] = {}
    for kind, part in parts:
        if len(part):
            groups.setdefault(kind, []).append(part)
    return {
        kind: "\n".join(group) if isinstance(group[0], str) else np.concatenate(group)
        for kind, group in groups.items()
    }


def _parts(axes: Any) -> Iterator[Part]:
    for line in axes.lines:
        if hasattr(line, "_verts3d"):
            yield from (("lines in space", _numbers(part)) for part in line._verts3d)
        else:
            yield "lines", _numbers(line.get_xydata(), 2)
    for image in axes.images:
        yield "images", _numbers(image.get_array())
    for collection in axes.collections:
        yield from _of_collection(collection)
    for patch in [*axes.patches, *axes.artists]:
        yield from _of_shape(patch)
    for box in axes.artists:
        yield from _of_box(box)
    cells = [cell for table in axes.tables for _, cell in sorted(table.get_celld().items())]
    legend = axes.get_legend()
    texts = [
        *axes.texts,
        *(cell.get_text() for cell in cells),
        *((*legend.get_texts(), legend.get_title()) if legend else ()),
    ]
    # Up to matplotlib 2.2, a legend without a title has the hidden title "None".
    texts = [text for text in texts if text.get_visible()]
    for cell in cells:
        yield "cell colours", _numbers(cell.get_facecolor(), 4)
    titles = [axes.get_title(side) for side in ("left", "center", "right")]
    labels = [axes.get_xlabel(), axes.get_ylabel()]
    for words in [*titles, *labels, *(text.get_text() for text in texts)]:
        yield "words", words
    for axis in (axes.xaxis, axes.yaxis):
        yield "ticks", _named_ticks(axis)


def _of_collection(collection: Any) -> Iterator[Part]:
    if hasattr(collection, _CONTOUR):
        for heights in getattr(collection, _CONTOUR):
            yield "contours", _numbers(heights)
        return
    kind = type(collection).__name__
    if collection.get_array() is not None:
        yield "colours", _numbers(collection.get_array())
    if hasattr(collection, "_offsets3d"):
        yield "points in space", _numbers(collection._offsets3d)
    elif kind in ("PathCollection", "EllipseCollection"):
        yield "points", _numbers(collection.get_offsets(), 2)
        colours, sizes = collection.get_facecolor(), getattr(collection, "_sizes", ())
        if collection.get_array() is None and len(colours) > 1:
            yield "point colours", _numbers(colours, 4)
        if collection.get_array() is None and len(collection.get_edgecolor()) > 1:
            yield "edge colours", _numbers(collection.get_edgecolor(), 4)
        if len(sizes) > 1:
            yield "point sizes", _numbers(sizes)
    elif kind == "Quiver":  # its outlines are made only as it is rendered
        yield "arrows", _arrows(collection)
    elif "3D" in kind:
        for name in ("_segments3d", "_vec", "_faces"):
            corners = [_numbers(part) for part in getattr(collection, name, ())]
            yield "surfaces", _distinct(corners)
    elif kind != "QuadMesh":
        for path in collection.get_paths():
            yield "outlines", _corners(path.vertices)


def _of_shape(shape: Any) -> Iterator[Part]:
    kinds = [base.__name__ for base in type(shape).__mro__]
    if "Rectangle" in kinds:
        if shape.get_width() or shape.get_height():  # or it only stands in for a legend's entry
            yield "bars", _numbers([*shape.get_xy(), shape.get_width(), shape.get_height()], 4)
    elif "Wedge" in kinds:
        yield "wedges", _numbers([shape.theta1, shape.theta2], 2)
    elif "Ellipse" in kinds:
        yield "ellipses", _numbers([*shape.center, shape.width, shape.height, shape.angle], 5)
    elif "Polygon" in kinds or "PathPatch" in kinds:
        yield "outlines", _corners(shape.get_path().vertices)


def _of_box(box: Any) -> Iterator[Part]:
    """Yield the words and the pictures in an added box, such as a second legend."""
    for part in box.findobj():
        if hasattr(part, "get_text") and hasattr(part, "get_fontsize") and part.get_visible():
            yield "words", part.get_text()
        elif type(part).__name__ == "BboxImage":
            yield "images", _numbers(part.get_array())


def _named_ticks(axis: Any) -> str:
    """Return the labels of ticks that stand for categories. Others only follow the scale."""
    locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
    is_fixed = type(locator).__name__ in ("FixedLocator", "StrCategoryLocator")
    if not is_fixed or type(formatter).__name__ not in _NAMING:
        return ""
    return "\n".join(str(formatter(tick, index)) for index, tick in enumerate(locator()))


def _numbers(data: Any, columns: int = 1) -> Any:
    import numpy as np

    return np.ma.filled(np.ma.array(data, dtype=float), np.nan).reshape(-1, columns)


def _arrows(quiver: Any) -> Any:
    """Return a row for each arrow. One start, or one direction, may be given for all of them."""
    import numpy as np

    columns = [*_numbers(quiver.get_offsets(), 2).T, _numbers(quiver.U), _numbers(quiver.V)]
    count = max(map(len, columns))
    return np.column_stack([np.resize(column, count) for column in columns])


def _corners(vertices: Any) -> Any:
    """Versions close an outline with other repeated points, which are left out."""
    import numpy as np

    points = _numbers(vertices, 2)
    if len(points) > 1:
        points = points[np.r_[True, (points[1:] != points[:-1]).any(axis=1)]]
    return points[:-1] if len(points) > 2 and (points[0] == points[-1]).all() else points


def _distinct(parts: List[Any]) -> Any:
    import numpy as np

    return np.unique(np.concatenate(parts).round(9)).reshape(-1, 1) if parts else []
