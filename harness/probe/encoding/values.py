"""The named values of one run, within fixed bounds."""

import math
from typing import Any, Dict, List, Optional, Tuple

from ..capture.places import Place, Places, as_json
from . import arrays

INLINE_SIZE = 512
_MOST_VALUES = 20000
_LONGEST_TEXT = 1000000
_MOST_STORED_BYTES = 1 << 30
_LARGEST_STORED = {"labels": 1 << 26, "clusters": 1 << 26, "predicted": 1 << 26}
_LARGEST_OTHER = 1 << 22
_APPENDED_BLOCK = 1 << 20  # elements, after which a loop's outputs are written out


class Values:
    def __init__(self, folder: str, places: Places) -> None:
        self.folder = folder
        self.values: Dict[str, Any] = {}
        self.about: Dict[str, Dict[str, Any]] = {}
        self.omitted: List[str] = []
        self._places = places
        self._stored_bytes = 0
        self._texts: Dict[str, Tuple[Place, List[str]]] = {}
        self._appended: Dict[str, _Appended] = {}

    def omit(self, what: str) -> None:
        if what not in self.omitted:
            self.omitted.append(what)

    def put(self, name: str, leaf: Any, role: str, place: Optional[Place], **more: Any) -> None:
        if len(self.values) >= _MOST_VALUES and role != "recorded":
            self.omit(f"Values past the first {_MOST_VALUES} were not recorded.")
            return
        shape: List[int] = []
        value: Any
        if isinstance(leaf, str):
            kind, value = "text", self._places.portable(str(leaf)[:_LONGEST_TEXT])
        elif isinstance(leaf, (bool, int)) and abs(leaf) < 1 << 63:  # the scenario may lack NumPy
            kind, value = ("bool", leaf) if isinstance(leaf, bool) else ("int", int(leaf))
        elif isinstance(leaf, float):
            kind, value = "float64", float(leaf) if math.isfinite(leaf) else str(float(leaf))
        else:
            array = arrays.canonical(leaf)
            kind, shape = arrays.type_name(array), [int(size) for size in array.shape]
            is_small = array.size <= INLINE_SIZE
            value = arrays.as_lists(array) if is_small else self._store(array, role)
        self.values[name] = value
        self.about[name] = dict(more, role=role, type=kind, shape=shape, place=as_json(place))

    def _store(self, array: Any, role: str) -> Dict[str, Any]:
        digest = arrays.digest(array)
        fits = array.size <= _LARGEST_STORED.get(role, _LARGEST_OTHER)
        if fits and self._stored_bytes + array.nbytes <= _MOST_STORED_BYTES:
            self._stored_bytes += array.nbytes
            arrays.save(array, self.folder, digest)
        else:
            self.omit("Very large arrays are compared by digest and sketch, not cell by cell.")
        return {
            "digest": digest,
            "sketch": [] if array.dtype.kind == "U" else arrays.sketch(array),
            "head": arrays.as_lists(array.reshape(-1)[:8]),
        }

    def append_text(self, name: str, text: str, place: Place) -> None:
        self._texts.setdefault(name, (place, []))[1].append(text)

    def append(self, name: str, leaf: Any, role: str, place: Optional[Place]) -> None:
        """Add to a value that gathers the outputs of a long loop."""
        appended = self._appended.get(name)
        if appended is None:
            appended = self._appended[name] = _Appended(role, place)
        part = arrays.canonical(leaf).flatten()  # a copy: the scenario may change its own
        appended.parts.append(part)
        appended.size += max(part.size, 16)
        if appended.size >= _APPENDED_BLOCK:
            self._flush(name, appended)

    def _flush(self, name: str, appended: "_Appended") -> None:
        import numpy as np

        if appended.parts:
            appended.blocks += 1
            name += f"/{appended.blocks}" if appended.blocks > 1 else ""
            self.put(name, np.concatenate(appended.parts), appended.role, appended.place)
            appended.parts, appended.size = [], 0

    def finish(self) -> None:
        for name, (place, texts) in self._texts.items():
            self.put(name, "\n".join(texts), "printed", place)
        for name, appended in self._appended.items():
            self._flush(name, appended)


class _Appended:
    def __init__(self, role: str, place: Optional[Place]) -> None:
        self.role = role
        self.place = place
        self.parts: List[Any] = []
        self.size = 0
        self.blocks = 0
