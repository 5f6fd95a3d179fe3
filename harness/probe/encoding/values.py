"""The named values of one run. What a bound leaves out is joined or hashed, and never dropped."""

import hashlib
import math
import pickle
from typing import Any, Callable, Dict, List, NamedTuple, Optional

from .. import excuses
from ..names import LATER, Place, as_json
from . import arrays

INLINE_SIZE = 512
_INLINE_TEXT = 20000
_MOST_OUTPUTS = 20000  # of each kind, such as printed or written
_LARGEST_STORED = 1 << 30  # bytes
_MOST_STORED = 1 << 32
_APPENDED_BLOCK = 1 << 20  # elements, after which a loop's outputs are written out
_APPENDED_TEXT = 1 << 26
_OUTPUT_ROLES = ("printed", "recorded")


class Opaque:
    """Stands for what cannot be read. Equal digests show sameness; without one, nothing does."""

    def __init__(self, digest: Optional[str]) -> None:
        self.digest = digest

    @classmethod
    def of(cls, value: Any) -> "Opaque":
        try:
            return cls.of_bytes(pickle.dumps(value, 4))
        except Exception:
            return cls(None)

    @classmethod
    def of_bytes(cls, content: bytes) -> "Opaque":
        return cls(hashlib.sha1(content).hexdigest()[:24])

    @classmethod
    def unless_text(cls, content: bytes) -> Any:
        if b"\0" in content:
            return cls.of_bytes(content)
        return content.decode("utf-8", "backslashreplace")


class Default(str):
    """The text of a parameter that the user's code left to the library."""


class _Appended(NamedTuple):
    role: str
    place: Optional[Place]
    more: Dict[str, Any]
    parts: List[Any]


class Values:
    def __init__(self, folder: str, portable: Callable[[str], str]) -> None:
        """`portable` takes from a text what belongs to this run alone."""
        self.folder = folder
        self.values: Dict[str, Any] = {}
        self.about: Dict[str, Dict[str, Any]] = {}
        self.omitted: List[str] = []
        self.unseen: List[str] = []
        self._portable = portable
        self._stored_bytes = 0
        self._outputs: Dict[str, int] = {}
        self._appended: Dict[str, _Appended] = {}
        self._sizes: Dict[str, int] = {}

    def omit(self, what: str) -> None:
        """Note that something is recorded in less detail, and still compared."""
        if what not in self.omitted:
            self.omitted.append(what)

    def miss(self, what: str) -> None:
        """Note that no value accounts for something. `what` follows the scenario's name."""
        if what not in self.unseen:
            self.unseen.append(what)

    def put(self, name: str, leaf: Any, role: str, place: Optional[Place], **more: Any) -> None:
        if isinstance(leaf, Default):
            self._put(name, leaf, role, place, dict(more, excuse=excuses.DEFAULT))
        elif role in _OUTPUT_ROLES and self._is_past_bound(name):
            self._put_with_rest(name, leaf, role)
        else:
            self._put(name, leaf, role, place, more)

    def append(self, name: str, leaf: Any, role: str, place: Optional[Place], **more: Any) -> None:
        """Add to a value that gathers what a long loop gives. A text is added as it is."""
        if isinstance(leaf, Opaque):
            self._put(name, leaf, role, place, more)
            return
        part = leaf if isinstance(leaf, str) else arrays.canonical(leaf).flatten()  # a copy
        self._appended.setdefault(name, _Appended(role, place, more, [])).parts.append(part)
        self._sizes[name] = self._sizes.get(name, 0) + max(len(part), 16)
        if self._sizes[name] >= (_APPENDED_TEXT if isinstance(leaf, str) else _APPENDED_BLOCK):
            self._flush(name)

    def finish(self) -> None:
        for name in list(self._appended):
            self._flush(name)

    def _is_past_bound(self, name: str) -> bool:
        kind = name.partition("@")[0] if "@" in name else ""
        self._outputs[kind] = self._outputs.get(kind, 0) + 1
        return self._outputs[kind] > _MOST_OUTPUTS

    def _put_with_rest(self, name: str, leaf: Any, role: str) -> None:
        self.omit(f"Outputs past the first {_MOST_OUTPUTS} of a kind were joined.")
        rest = (name.partition("@")[0] if "@" in name else "record") + "@" + LATER
        if not isinstance(leaf, (str, Opaque)) and arrays.canonical(leaf).dtype.kind == "U":
            leaf = " ".join(arrays.canonical(leaf).ravel().tolist())
        text = leaf if isinstance(leaf, str) else ""
        self.append(rest + "/text", f"{name.partition('/')[2]} {text}\n", role, None)
        if not isinstance(leaf, str):
            self.append(rest, leaf, role, None)

    def _flush(self, name: str) -> None:
        role, place, more, parts = self._appended.pop(name)
        self._sizes[name] = 0
        if all(isinstance(part, str) for part in parts):
            self._put(name, "".join(parts), role, place, more)
            return
        import numpy as np

        parts = [np.array([part]) if isinstance(part, str) else part for part in parts]
        if any(part.dtype.kind == "U" for part in parts):
            parts = [part.astype("U") for part in parts]
        self._put(name, np.concatenate(parts), role, place, more)

    def _put(self, name: str, leaf: Any, role: str, place: Optional[Place], more: Any) -> None:
        first, count = name, 1
        while name in self.values:  # two keys that read alike, or a further block of a loop
            count += 1
            name = f"{first}/{count}"
        shape: List[int] = []
        value: Any
        if isinstance(leaf, Opaque):
            kind, value = "digest", leaf.digest
            if value is None:
                self.miss(f"gives {name}, which cannot be read")
                return
        elif isinstance(leaf, str):
            kind, value = "text", self._text(self._portable(str(leaf)))
        elif isinstance(leaf, (bool, int)) and abs(leaf) < 1 << 63:  # the scenario may lack NumPy
            kind, value = ("bool", leaf) if isinstance(leaf, bool) else ("int", int(leaf))
        elif isinstance(leaf, int):
            kind, value = "text", str(leaf)
        elif isinstance(leaf, float):
            kind, value = "float64", float(leaf) if math.isfinite(leaf) else str(float(leaf))
        else:
            array = self._portable_cells(arrays.canonical(leaf))
            kind, shape = arrays.type_name(array), [int(size) for size in array.shape]
            value = arrays.as_lists(array) if array.size <= INLINE_SIZE else self._store(array)
        self.values[name] = value
        self.about[name] = dict(more, role=role, type=kind, shape=shape, place=as_json(place))

    def _portable_cells(self, array: Any) -> Any:
        import numpy as np

        if array.dtype.kind != "U" or not array.size:
            return array
        joined = "\0".join(array.ravel().tolist())
        cells = self._portable(joined)
        if cells == joined or cells.count("\0") != array.size - 1:
            return array
        return np.array(cells.split("\0")).reshape(array.shape)

    def _text(self, text: str) -> Any:
        if len(text) <= _INLINE_TEXT:
            return text
        import numpy as np

        stored = self._store(np.frombuffer(text.encode("utf-8", "replace"), dtype="uint8"))
        return dict(stored, sketch=[], head=[text[:200]])

    def _store(self, array: Any) -> Dict[str, Any]:
        digest = arrays.digest(array)
        if array.nbytes <= min(_LARGEST_STORED, _MOST_STORED - self._stored_bytes):
            self._stored_bytes += array.nbytes
            arrays.save(array, self.folder, digest)
        else:
            self.omit("Very large arrays are compared by digest and sketch, not cell by cell.")
        return {
            "digest": digest,
            "sketch": [] if array.dtype.kind == "U" else arrays.sketch(array),
            "head": arrays.as_lists(array.reshape(-1)[:8]),
        }
