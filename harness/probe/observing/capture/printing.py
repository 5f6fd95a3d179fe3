"""Record what is printed or shown as objects, so that a new print format is no change."""

import sys
from typing import Any, Dict, Optional, Sequence

from ... import excuses, names
from ...encoding import arrays, tables
from ...intercept import intercept
from ...kinds import is_model, is_scalar
from ...places import Place, caller
from . import pictures
from .recorder import Recorder
from .settings import note_shown_model

_SEPARATE_PRINTS = 50  # for each statement; later ones are joined into one text
_FEW_PARTS = 16
_SPELLED_BY_PANDAS: Dict[str, Any] = {"excuse": excuses.LAYOUT, "libraries": ["pandas", "numpy"]}
# What these give in a notebook is a handle on a picture, whose data is recorded by itself.
_DRAWING = ("matplotlib", "mpl_toolkits", "seaborn")


class Prints:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._counts: Dict[Place, int] = {}

    def note(self, objects: Sequence[Any], options: Dict[str, Any], text: str) -> None:
        """Record one call of `print`, which gave `text`."""
        recorder, place = self._recorder, self._recorder.places.here()
        assert place is not None
        name = "print@" + recorder.places.label(place)
        count = self._counts[place] = self._counts.get(place, 0) + 1
        if count > _SEPARATE_PRINTS:
            recorder.values.append(
                name + names.LATER, recorder.library_texts.without(text), "printed", place
            )
            return
        if count > 1:
            name += f"#{count}"
        for index, item in enumerate(objects):
            _note_shown(recorder, f"{name}/{index}", item, place)
        for option in ("sep", "end"):
            if options.get(option) is not None:
                recorder.values.put(f"{name}/{option}", options[option], "printed", place)


def note_cell_output(recorder: Recorder, shown: Any, cell: int, place: Optional[Place]) -> None:
    """Record the value of a notebook cell's last expression."""
    _note_shown(recorder, f"output@cell{cell}", shown, place)


class Display:
    """Stands in for IPython's `display`."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    def __call__(self, *objects: Any, **options: Any) -> None:
        place = self._recorder.places.here()
        if place is not None:
            name = self._recorder.numbered("display@" + self._recorder.places.label(place))
            for index, item in enumerate(objects):
                _note_shown(self._recorder, f"{name}/{index}", item, place)


def _note_shown(recorder: Recorder, name: str, item: Any, place: Optional[Place]) -> None:
    if not name.startswith("print@"):  # a print asks the item for its text
        if is_model(item):
            note_shown_model(recorder, item, place)
        elif not _is_drawing(item):
            pictures.note_shown(recorder, item, place)
    with recorder.inspect():
        if _describes_library(recorder, item):
            kind = type(item).__name__
            recorder.values.put(name, kind, "diagnostic", place, excuse=excuses.ENVIRONMENT)
        elif _is_of_types(item):
            recorder.values.put(name, str(item), "printed", place, **_SPELLED_BY_PANDAS)
        else:
            recorder.add(name, _content_of(recorder, item), "printed", place)
            for path, text in tables.name_of(item) if arrays.is_pandas(item) else ():
                recorder.values.put(name + path, text, "printed", place, **_SPELLED_BY_PANDAS)


def watch_descriptions(recorder: Recorder, pandas: Any) -> None:
    """Each version of pandas words `info` anew, so its counts are recorded in place of its text."""

    def info(original: Any, args: Any, kwargs: Any) -> Any:
        place = recorder.places.here()
        if place is not None and recorder.places.is_users(caller()):
            with recorder.inspect():
                name = recorder.numbered("info@" + recorder.places.label(place))
                recorder.add(name, [len(args[0]), args[0].count()], "printed", place)
        return original(*args, **kwargs)

    intercept(pandas.DataFrame.info, info)


def _describes_library(recorder: Recorder, item: Any) -> bool:
    """Every release spells its defaults and types anew. What they do shows in the results."""
    if item is recorder.listed_parameters or item is sys.version_info:
        return True
    if isinstance(item, (list, type({}.keys()))) and len(item) < 20:
        is_words = bool(item) and all(isinstance(each, str) for each in item)
        if is_words and not recorder.library_texts.without(str(item)):
            return True  # the keys of a data set
    return _is_drawing(item)


def _is_drawing(item: Any, depth: int = 3) -> bool:
    """Whether it is part of a picture, or holds such parts and nothing that the picture lacks."""
    if type(item).__module__.startswith(_DRAWING):
        return True
    parts = (list(item.values()) if type(item) is dict else _parts_of(item))[-_FEW_PARTS:]
    drawn = [part for part in parts if depth and _is_drawing(part, depth - 1)]
    if not drawn or len(drawn) == len(parts):
        return bool(drawn)
    # A plotting call returns arrays beside what it drew of them. Only the user's code returns a
    # lone number beside a drawing, or anything beside a whole figure.
    has_figure = any(hasattr(part, "savefig") or hasattr(part, "xaxis") for part in drawn)
    return not has_figure and not any(map(is_scalar, parts))


def _is_of_types(item: Any) -> bool:
    """Whether it is a type of NumPy's or pandas', or holds nothing else."""
    parts = _parts_of(item)
    if parts:
        return all(map(_is_of_types, parts))
    return any(base.__name__ in ("dtype", "ExtensionDtype") for base in type(item).__mro__)


def _parts_of(item: Any) -> Sequence[Any]:
    """Return the items of a list or a tuple. Of an array of objects, the first stands for all."""
    if isinstance(item, (list, tuple)):
        return item
    if arrays.is_pandas(item) and item.ndim == 1:
        item = item.values
    if getattr(item, "dtype", None) == "O" and getattr(item, "size", 0) and hasattr(item, "flat"):
        return [item.flat[0]]
    return ()


def _content_of(recorder: Recorder, item: Any) -> Any:
    """Return what the item shows, where taking it apart would give something else."""
    if type(item) in (tuple, list) and len(item) <= _FEW_PARTS and any(map(_is_drawing, item)):
        return ["a drawing" if _is_drawing(part) else part for part in item]
    # A styled table, or a piece of HTML or Markdown, prints as an address and shows its `data`.
    if type(item).__module__.startswith(("IPython.", "pandas.io.formats")):
        return getattr(item, "data", item)
    if type(item).__module__.startswith("plotly.") and hasattr(item, "layout"):
        return "a drawing"
    # A model stands for its class, unless the user's code words it.
    if is_model(item) and any(_defines_text(recorder, base) for base in type(item).__mro__):
        return str(item)
    return item


def _defines_text(recorder: Recorder, cls: type) -> bool:
    return recorder.places.defines(cls) and ("__repr__" in vars(cls) or "__str__" in vars(cls))
