"""How a figure's data is drawn: colours, places of words, and where one series ends.

Libraries restyle what they draw from version to version. So each property names the libraries
whose versions it depends on, and counts wherever those are the same on both sides.
"""

import sys
from types import FrameType
from typing import Any, Dict, Iterator, List, Optional, Sequence, Set, Tuple

from ...intercept import intercept
from ...places import Places, is_probe_file, is_standard_file, package_of

Libraries = Tuple[str, ...]
Property = Tuple[str, Any]  # its kind, and numbers or a text

_MAKER = "_harness_maker"  # on an artist: the library that chose its style, if one did
_AS_TOLD = ("matplotlib", "mpl_toolkits", "pandas")  # these draw what the user's code asks for
_FINER = ("zorder", "linewidth", "linestyle", "markerfacecolor", "hatch", "fontweight", "alpha")


def watch_makers(places: Places, module: Any) -> None:
    def adopt(original: Any, args: Any, kwargs: Any) -> Any:
        setattr(args[1], _MAKER, _maker(places, sys._getframe(1)))
        return original(*args, **kwargs)

    intercept(module._AxesBase._set_artist_props, adopt)


def _maker(places: Places, frame: Optional[FrameType]) -> str:
    maker = ""
    while frame is not None and not places.is_users(frame):
        file, package = frame.f_code.co_filename, package_of(frame)
        if frame.f_globals.get("__name__") == "matplotlib.contour":
            maker = "matplotlib"  # each version traces contours, and labels them, elsewhere
        elif not (package in _AS_TOLD or is_probe_file(file) or is_standard_file(file)):
            maker = package
        frame = frame.f_back
    return maker


def of_axes(axes: Any) -> Iterator[Tuple[str, Any, Libraries]]:
    """Yield the name, the value and the libraries of each kind of property in the axes."""
    groups: Dict[Tuple[str, Libraries], List[Any]] = {}
    makers: Set[str] = set()
    for artist in [*axes.lines, *axes.images, *axes.collections, *axes.patches, *axes.texts]:
        maker = getattr(artist, _MAKER, "")
        own: Libraries = (maker,) if maker else ()
        makers.update(own)
        for libraries, found in ((own, _telling(artist)), ((*own, "matplotlib"), _finer(artist))):
            for kind, value in found:
                groups.setdefault((f"{kind} by {maker}" if maker else kind, libraries), []).append(
                    value
                )
    for (kind, libraries), values in sorted(groups.items()):
        yield kind, "\n".join(values) if isinstance(values[0], str) else values, libraries
    every = tuple(sorted(makers))
    yield "scales", f"{axes.get_xscale()} {axes.get_yscale()}", every
    yield "directions", _spelled([axes.xaxis_inverted(), axes.yaxis_inverted()]), every
    yield "marked ticks", _spelled(list(_marked_ticks(axes))), (*every, "matplotlib")
    fixed = [(axes.get_autoscalex_on(), axes.get_xlim), (axes.get_autoscaley_on(), axes.get_ylim)]
    limits = [float(end) for is_automatic, get in fixed if not is_automatic for end in get()]
    yield "limits", limits, (*every, "matplotlib")
    grids = [getattr(a, "_major_tick_kw", {}).get("gridOn") for a in (axes.xaxis, axes.yaxis)]
    yield "grid", _spelled([axes.axison, *grids]), (*every, "matplotlib")


def _marked_ticks(axes: Any) -> Iterator[Any]:
    """Yield the labels that have a colour of their own. Asking for ticks would make them all."""
    for axis in (axes.xaxis, axes.yaxis):
        colours = [_colour(tick.label1.get_color()) for tick in vars(axis).get("majorTicks", ())]
        usual = max(colours[:9], key=colours.count, default=None)
        yield from ([at, colour] for at, colour in enumerate(colours) if colour != usual)


def _telling(artist: Any) -> Iterator[Property]:
    """Yield what carries meaning, and has been drawn alike since matplotlib 2.0."""
    yield "visible", bool(artist.get_visible())
    if hasattr(artist, "get_xydata"):
        yield "details", _got(artist, ("linewidth", "markersize", "drawstyle"))
        yield "line colours", _colour(artist.get_color(), artist.get_alpha())
        yield "line styles", f"{artist.get_linestyle()} {artist.get_marker()}"
        yield "line lengths", len(artist.get_xydata())
    elif hasattr(artist, "get_fontsize"):
        if artist.get_text():
            yield "places of words", _place(artist, artist.get_position())
            yield "places pointed at", _place(artist, getattr(artist, "xy", artist.get_position()))
            yield "details", _got(artist, ("rotation", "fontsize"))
            yield "colours of words", _colour(artist.get_color())
    elif not hasattr(artist, "get_array"):
        yield "fill colours", _colour(artist.get_facecolor())
        yield "details", _got(artist, ("hatch",))
    elif "3D" not in type(artist).__name__:  # in space, colours follow the order of rendering
        if type(artist).__name__ == "PathCollection":
            yield "points in each series", len(artist.get_offsets())
            corners = [len(path.vertices) for path in artist.get_paths()]  # they tell its marker
            yield "details", f"{_got(artist, ('sizes', 'alpha'))} {_spelled(corners)}"
        if artist.get_array() is not None:
            yield "colour maps", f"{artist.get_cmap().name} {_got(artist, ('clim',))}"
        elif hasattr(artist, "get_paths"):
            is_lines = type(artist).__name__ == "LineCollection"
            colours = artist.get_edgecolor() if is_lines else artist.get_facecolor()
            yield from (
                ("fill colours", _colour(each)) for each in colours[: None if is_lines else 1]
            )
        if hasattr(artist, "get_extent"):
            yield "extents", [float(end) for end in artist.get_extent()]


def _finer(artist: Any) -> Iterator[Property]:
    """Yield what matplotlib's own defaults have a say in."""
    if "3D" in type(artist).__name__:
        return
    yield "finer details", _got(artist, _FINER)
    if getattr(artist, "get_array", lambda: None)() is None:  # or rendering fills them in
        yield "finer details", _got(artist, ["edgecolor"])
    if getattr(artist, "_posA_posB", None) is not None:  # the ends of an arrow
        yield "finer details", _spelled(artist._posA_posB)
    if getattr(artist, "_bbox_patch", None) is not None:  # the box around a text
        yield "finer details", _got(artist._bbox_patch, ["facecolor"])
    if type(artist).__name__ == "QuadMesh":
        yield "finer details", _spelled(artist._coordinates[[0, -1]][:, [0, -1]])
    if hasattr(artist, "levels"):
        yield "finer details", " ".join(map(_spelled, artist.levels))


def _got(artist: Any, properties: Sequence[str]) -> str:
    getters = (getattr(artist, "get_" + name, None) for name in properties)
    return " ".join(_spelled(get()) for get in getters if get)


def _spelled(value: Any) -> str:
    """Of an array, the first few cells stand for the style; its data is recorded by itself."""
    if hasattr(value, "ravel"):
        value = value.ravel()[:8].tolist()
    return " ".join(map(_spelled, value)) if isinstance(value, (list, tuple)) else str(value)


def _colour(colour: Any, alpha: Optional[float] = None) -> List[float]:
    return [float(part) for part in sys.modules["matplotlib.colors"].to_rgba(colour, alpha)]


def _place(text: Any, point: Any) -> List[float]:
    """A place may be given as a date or a category, which the axes turn into numbers."""
    import numpy as np

    numbers = text.convert_xunits(point[0]), text.convert_yunits(point[1])
    return [float(np.ravel(number)[0]) for number in numbers]
