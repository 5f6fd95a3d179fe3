"""Watch the calls from scikit-learn's Python code into its compiled code."""

import contextlib
import sys
from typing import Any, Dict, Iterator, List, Optional, Tuple

from ..encoding import arrays, fingerprints
from ..kinds import is_array, is_scalar
from .patches import Patches
from .releases import ImportedRelease, bare_name, short_name
from .repeating import Mark, agree, mark
from .tracing import names_by_code, stack_of

CompiledCall = Dict[
    str, Any
]  # "name", "callers", "keywords", and the marks of "inputs" and "outputs"

_CALLS_OF_EACH = 30
_DEEPEST = 5
_LONGEST_LIST = 50
_CAN_BE_SUBCLASSED = 1 << 10


class _WatchedClass(type):
    """A watched subclass answers `isinstance` as its base does."""

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, cls.__bases__[0])


class CompiledCalls:
    def __init__(self, release: ImportedRelease) -> None:
        self._release = release
        self._names = names_by_code(release)
        self._counts: Dict[str, int] = {}
        self._is_inside = False
        self.calls: List[CompiledCall] = []

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        with Patches() as patches:
            for name, member in self._release.compiled.items():
                if not isinstance(member, type):
                    watched = _Function(member, self._watched(name, member))
                elif type(member) is type and member.__flags__ & _CAN_BE_SUBCLASSED:
                    watched = self._subclass(name, member)
                else:
                    continue
                for table, key in list(self._release.holders(member)):
                    patches.set_item(table, key, watched)
            yield

    def _subclass(self, name: str, cls: Any) -> Any:
        """A compiled class cannot be changed. Its arguments stand for its hidden state."""

        def __new__(own: type, *args: Any, **kwargs: Any) -> Any:
            is_plain = cls.__new__ is object.__new__
            instance = cls.__new__(own) if is_plain else cls.__new__(own, *args, **kwargs)
            instance._harness_arguments = (args, kwargs)
            return instance

        members: Dict[str, Any] = {"__new__": __new__, "__module__": cls.__module__}
        for key in dir(cls):
            method = getattr(cls, key, None)
            is_bound = getattr(method, "__self__", None) is not None  # a class method
            if callable(method) and not is_bound and not key.startswith("_"):
                members[key] = self._watched(f"{name}.{key}", method)
        return _WatchedClass(cls.__name__, (cls,), members)

    def _watched(self, name: str, function: Any) -> Any:
        def call(*args: Any, **kwargs: Any) -> Any:
            if self._is_inside or self._counts.get(name, 0) >= _CALLS_OF_EACH:
                return function(*args, **kwargs)
            self._counts[name] = self._counts.get(name, 0) + 1
            callers = [self._names[c] for c in stack_of(sys._getframe()) if c in self._names]
            self._is_inside = True
            try:
                inputs = dict(_marks("", (args, kwargs)))
                output = function(*args, **kwargs)
                # Compiled code often writes into its arguments.
                written = [m for path, m in _marks("", (args, kwargs)) if m != inputs.get(path)]
                outputs = [m for _, m in _marks("", output)] + written
            finally:
                self._is_inside = False
            passed = {"inputs": list(inputs.values()), "keywords": sorted(kwargs)}
            self.calls.append(dict(passed, name=name, callers=callers, outputs=outputs))
            return output

        return call


class _Function:
    """A function for several types of float is also called as `function["double"](...)`."""

    def __init__(self, original: Any, watched: Any) -> None:
        self._original = original
        self._watched = watched

    def __call__(*args: Any, **kwargs: Any) -> Any:
        return args[0]._watched(*args[1:], **kwargs)

    def __getitem__(self, types: Any) -> Any:
        return self._original[types]


def first_to_differ(old: List[CompiledCall], new: List[CompiledCall]) -> Optional[CompiledCall]:
    """Return the first of the new calls that has an old call's inputs, and other outputs."""
    waiting: Dict[str, List[CompiledCall]] = {}
    for call in old:
        waiting.setdefault(_pairing_name(call), []).append(call)
    for call in new:
        if not waiting.get(_pairing_name(call)):
            continue
        former = waiting[_pairing_name(call)].pop(0)
        if _are_fed_alike(former, call) and not _match(former["outputs"], call["outputs"]):
            return call
    return None


def _are_fed_alike(old: CompiledCall, new: CompiledCall) -> bool:
    """A further positional argument is part of a rewrite. A keyword may be the caller's choice."""
    has_other_options = old["keywords"] != new["keywords"]
    if not new["inputs"] or (has_other_options and len(old["inputs"]) != len(new["inputs"])):
        return False
    return _match(old["inputs"], new["inputs"])


def _pairing_name(call: CompiledCall) -> str:
    owner = short_name(call["name"]).rpartition(".")[0]
    return bare_name(":" + owner) + "." + bare_name(call["name"])


def _match(first: List[Mark], second: List[Mark]) -> bool:
    """Whether the longer list holds all of the shorter: releases add and reorder arguments."""
    fewer, more = sorted((first, list(second)), key=len)
    more = list(more)
    for each in fewer:
        found = next((other for other in more if agree(each, other)), None)
        if found is None:
            return False
        more.remove(found)
    return True


def _marks(path: str, value: Any, depth: int = 0) -> Iterator[Tuple[str, Mark]]:
    parts: Dict[Any, Any] = {}
    if value is None or depth > _DEEPEST:
        return
    if type(value).__name__ == "RandomState":
        yield path, [fingerprints.generator_state(value)]
    elif getattr(getattr(value, "dtype", None), "names", None):
        parts = {name: value[name] for name in value.dtype.names}
    elif arrays.is_sparse(value):
        rows = value.tocsr()
        parts = {"data": rows.data, "indices": rows.indices, "indptr": rows.indptr}
    elif is_scalar(value):
        yield path, mark(value if isinstance(value, str) else float(value))
    elif is_array(value) or "memoryview" in type(value).__name__:
        yield path, mark(value)
    elif isinstance(value, (list, tuple)):
        parts = dict(enumerate(value[:_LONGEST_LIST]))
    elif isinstance(value, dict):
        parts = value
    elif not callable(value):
        parts = dict(getattr(value, "__dict__", {}))
        if "__setstate__" in dir(value) and "__getstate__" in dir(value):
            with contextlib.suppress(Exception):  # it is not filled yet
                parts["state"] = value.__getstate__()
    for key, part in parts.items():
        yield from _marks(f"{path}/{key}", part, depth + 1)
