"""Record what is shown as a picture or a page, where its text would tell little or nothing.

All of it is recorded as figures, whose content reports withhold: a page may hold every row.
"""

import contextlib
from typing import Any, Dict, Optional

from ... import excuses, names
from ...encoding import arrays
from ...encoding.leaves import Leaf, leaves
from ...kinds import is_array, is_model
from ...places import Place
from .recorder import Recorder

# The properties of a plotly figure that hold data. Every version spells the others anew.
_PLOTTED = {
    *("x", "y", "z", "r", "theta", "a", "b", "c", "lat", "lon", "locations", "customdata"),
    *("values", "labels", "parents", "value", "source", "target", "array", "color", "size"),
    *("open", "high", "low", "close", "q1", "median", "q3", "x0", "x1", "y0", "y1", "text", "name"),
}
# The methods by which Jupyter asks an object what to show.
_RICH_FORMS = ("html", "markdown", "latex", "svg", "mimebundle")
_SHORT_TEXT = 200  # characters; a longer text is taken to tell what the object holds


def note_shown(recorder: Recorder, item: Any, place: Optional[Place]) -> None:
    """Record what a notebook shows of `item` beyond its text."""
    packages = [base.__module__.partition(".")[0] for base in type(item).__mro__]
    if "plotly" in packages and hasattr(item, "layout"):
        note_plotly(recorder, item, place)
    elif "PIL" in packages and hasattr(item, "getpixel"):
        with recorder.inspect():
            pixels = arrays.canonical(item)
            recorder.values.put(_name(recorder, place), pixels, "printed", place)
    elif not (is_model(item) or is_array(item) or "IPython" in packages):
        page = _rich_form(recorder, item)
        if page is not None:
            is_users = recorder.places.defines(type(item))
            about = {} if is_users else _laid_out_by(packages[0])
            recorder.add(_name(recorder, place), page, "printed", place, **about)


def note_plotly(recorder: Recorder, figure: Any, place: Optional[Place]) -> None:
    """`figure` may be the dict that stands for one."""
    with recorder.inspect():
        name, style = _name(recorder, place), []
        for leaf in leaves(_properties(figure), fitted=False):
            steps = [step for step in leaf.path.split("/") if not step.isdigit()]
            if steps[-1] in _PLOTTED and "domain" not in steps:
                recorder.add_leaf(name, leaf, "printed", place)
            elif steps[-1] != "(order)":
                style.append(f"{leaf.path} {arrays.canonical(leaf.value).tolist()}")
        details = Leaf(f"/{names.STYLE}/details", "\n".join(style), None)
        recorder.add_leaf(name, details, "printed", place, **_laid_out_by("plotly"))


def _properties(figure: Any) -> Dict[str, Any]:
    """Each part is asked by itself, since a whole figure packs its arrays from plotly 6 on."""

    def plain(part: Any) -> Any:
        if isinstance(part, (list, tuple)):
            return list(map(plain, part))
        return part.to_plotly_json() if hasattr(part, "to_plotly_json") else part

    parts = [part for part in ("data", "layout", "frames") if part in list(figure)]
    found = {part: plain(figure[part]) for part in parts}
    found["layout"] = dict(found.get("layout", {}), template=None)  # the library's own theme
    return found


def _rich_form(recorder: Recorder, item: Any) -> Any:
    """It is asked as part of the run, so that the identifiers in a page are held steady."""
    forms = [f"_repr_{form}_" for form in _RICH_FORMS if hasattr(type(item), f"_repr_{form}_")]
    for form in forms:
        with recorder.pause(), contextlib.suppress(Exception):  # Jupyter, too, tries the next
            page = getattr(item, form)() if len(repr(item)) <= _SHORT_TEXT else None
            if page is not None:
                return page
    return None


def _laid_out_by(library: str) -> Dict[str, Any]:
    return {"excuse": excuses.LAYOUT, "libraries": [library]}


def _name(recorder: Recorder, place: Optional[Place]) -> str:
    return recorder.numbered(names.FIGURE + (recorder.places.label(place) if place else "end"))
