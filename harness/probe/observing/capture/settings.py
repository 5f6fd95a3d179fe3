"""A model's parameters, where the user's code shows or saves the model.

Each release has other parameters and defaults, and words them anew. So each is recorded by itself,
and one that nobody chose is marked as the library's.
"""

import inspect
from typing import Any, Iterator, Optional, Tuple

from ... import names
from ...encoding import arrays
from ...encoding.values import Default
from ...kinds import is_array, is_model
from ...places import Place
from . import parameters
from .origins import Origins

_LONGEST = 500  # characters; a digest stands for more
_DEEPEST = 8
_SEPARATE_MODELS = 25  # for each statement; of later ones, what was chosen is joined into a text


def settings_of(model: Any, origins: Origins, depth: int = 0) -> Iterator[Tuple[str, str]]:
    """Yield the path and the text of each parameter, and of those of the models among them."""
    for name, value in sorted(parameters.current(model).items()):
        text = _text(value, depth)
        text = text if len(text) <= _LONGEST else arrays.digest_of(text)
        yield f"/{name}", Default(text) if origins.is_librarys(model, name, value) else text
        for position, inner in enumerate(_models_among(value) if depth < _DEEPEST else ()):
            for path, found in settings_of(inner, origins, depth + 1):
                yield f"/{name}/{position}{path}", found


def note_shown_model(recorder: Any, model: Any, place: Optional[Place]) -> None:
    if place is None:
        return
    with recorder.inspect():
        site = "model@" + recorder.places.label(place)
        name = recorder.numbered(site)
        for path, text in settings_of(model, recorder.origins):
            if recorder.counts[site] <= _SEPARATE_MODELS:
                recorder.values.put(f"{name}/{names.SETTINGS}{path}", text, "printed", place)
            elif not isinstance(text, Default):
                later = f"{site}{names.LATER}/{names.SETTINGS}"
                recorder.values.append(later, f"{path} {text}\n", "printed", place)


def _models_among(value: Any) -> Iterator[Any]:
    if is_model(value):
        yield value
    elif isinstance(value, (list, tuple)):
        yield from (model for item in value for model in _models_among(item))


def _text(value: Any, depth: int) -> str:
    if is_array(value) and not isinstance(value, type):
        value = arrays.canonical(value).tolist()
    if depth > _DEEPEST:
        return "..."
    if isinstance(value, dict):
        pairs = (f"{key}: {_text(item, depth + 1)}" for key, item in value.items())
        return "{" + ", ".join(sorted(pairs)) + "}"
    if isinstance(value, (set, frozenset)):
        value = sorted(value, key=str)
    if isinstance(value, (list, tuple, range)):
        return "[" + ", ".join(_text(item, depth + 1) for item in value) + "]"
    if isinstance(value, type) or inspect.isroutine(value):
        return str(value.__name__)
    return value if isinstance(value, str) else str(parameters.plain(value))
