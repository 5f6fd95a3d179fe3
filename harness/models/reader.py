"""Follow a pickle's stack and memo in symbols, to learn what it refers to without running it."""

import math
import pickletools
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from harness.models.boosters import BoosterVersions
from harness.models.opcodes import Opcodes
from harness.probe.models.allowed import modern_name

MAX_NAMES = 10_000
MAX_STACK = 2_000_000
_MAX_NESTING = 20
_MEMO_ENTRIES = 100_000
_LONGEST_TUPLE = 64

_PADDING = "numpy_array_alignment_bytes"
_VERSION = "_sklearn_version"
_KEYS = frozenset({"shape", "dtype", _PADDING, _VERSION, "feature_names_in_"})
_TEXTS = {"STRING", "BINSTRING", "SHORT_BINSTRING", "UNICODE", "BINUNICODE", "SHORT_BINUNICODE"}
_NUMBERS = {"INT", "BININT", "BININT1", "BININT2", "LONG", "LONG1", "LONG4"}
_LITERALS = _TEXTS | _NUMBERS | {"BINUNICODE8"}


class Name(NamedTuple):
    module: str
    name: str

    def __str__(self) -> str:
        return f"{self.module}.{self.name}"


@dataclass
class Facts:
    names: dict[Name, None] = field(default_factory=dict)  # in the order of the file
    hidden: set[str] = field(default_factory=set)  # ways of naming that cannot be followed
    versions: set[str] = field(default_factory=set)
    keys: set[str] = field(default_factory=set)  # the attributes of interest that it has
    protocol: int = 0
    libraries: dict[str, str] = field(default_factory=dict)  # specifiers of those that wrote it

    @property
    def has_padded_arrays(self) -> bool:
        return _PADDING in self.keys


class UnreadableError(Exception):
    """The rest of the file cannot be followed."""


class ForgottenError(Exception):
    """A memo entry that was dropped to save memory is needed after all."""

    def __init__(self, index: int) -> None:
        self.index = index


class _Forgotten(NamedTuple):
    at: int


@dataclass
class _Dtype:
    size: int
    has_objects: bool


class _ArrayWrapper:
    """joblib's stand-in for an array. The array's bytes follow its BUILD, outside any opcode."""


class PickleReader:
    """Reads one pickle into `facts`. `kept` lists the memo entries that must survive."""

    def __init__(self, opcodes: Opcodes, facts: Facts, kept: set[int], depth: int = 0) -> None:
        self._opcodes, self._facts, self._kept, self._depth = opcodes, facts, kept, depth
        self._stack: list[Any] = []
        self._marks: list[int] = []
        self._memo: dict[int, Any] = {}
        self._memoized = 0

    def run(self) -> None:
        stack = self._stack
        for op, argument in self._opcodes:
            code = op.name
            if code in _LITERALS:
                stack.append(argument)
            elif code == "MEMOIZE":
                self._remember(self._memoized)
            elif code in ("PUT", "BINPUT", "LONG_BINPUT"):
                self._remember(argument)
            elif code in ("GET", "BINGET", "LONG_BINGET"):
                stack.append(self._memo.get(argument) or _Forgotten(argument))
            elif code == "MARK":
                self._marks.append(len(stack))
            elif code == "STOP":
                stack.pop()
                return
            elif code == "POP" and self._marks and self._marks[-1] == len(stack):
                self._marks.pop()
            elif code == "DUP":
                stack.append(stack[-1])
            else:
                result = self._apply(code, argument, self._operands(op))
                if op.stack_after:
                    stack.append(result)
            if len(stack) + len(self._marks) > MAX_STACK:
                raise UnreadableError(f"a tuple or a nesting of over {MAX_STACK:,} items")

    def _operands(self, op: pickletools.OpcodeInfo) -> list[Any]:
        before = op.stack_before
        if pickletools.markobject in before:
            start = self._marks.pop() - before.index(pickletools.markobject)
        else:
            start = len(self._stack) - len(before)
        if start < (self._marks[-1] if self._marks else 0):
            raise ValueError(f"{op.name} lacks its operands")
        operands = self._stack[start:]
        del self._stack[start:]
        return operands

    def _apply(self, code: str, argument: Any, operands: list[Any]) -> Any:
        """Return what the opcode leaves on the stack, or None if that is of no interest."""
        if code in ("GLOBAL", "INST", "STACK_GLOBAL"):
            name = self._refer(*(argument or operands))
            return None if code == "INST" else name
        if "TUPLE" in code and len(operands) <= _LONGEST_TUPLE:
            return [None if isinstance(item, list) else item for item in operands]
        if code in ("EMPTY_DICT", "DICT"):
            return self._set_items({}, operands)
        if code in ("SETITEM", "SETITEMS"):
            return self._set_items(operands[0], operands[1:])
        if code in ("REDUCE", "NEWOBJ"):
            return self._call(*operands)
        if code == "BUILD":
            return self._build(*operands)
        if code == "PROTO":
            self._facts.protocol = max(self._facts.protocol, argument)
        elif code.startswith("EXT"):
            self._facts.hidden.add("an extension code")
        elif code.endswith("PERSID") or code == "NEXT_BUFFER":
            self._facts.hidden.add("an object kept outside the file")
        return None

    def _refer(self, module: Any, name: Any) -> Name | None:
        if not (isinstance(_known(module), str) and isinstance(_known(name), str)):
            self._facts.hidden.add("a name that is computed while loading")
            return None
        found = Name(*modern_name(module, name))
        self._facts.names[found] = None
        is_booster = found.name == "Booster" or found.module.startswith("catboost.")
        if is_booster and self._opcodes.on_passing is None:
            self._opcodes.on_passing = BoosterVersions(self._facts.libraries).read
        if len(self._facts.names) > MAX_NAMES:
            raise UnreadableError(f"over {MAX_NAMES:,} different names")
        return found

    def _set_items(self, target: Any, items: list[Any]) -> Any:
        for key, value in zip(items[::2], items[1::2], strict=True):
            if isinstance(target, dict) and isinstance(key, str) and key in _KEYS:
                target[key] = None if isinstance(value, dict) else value
        return target

    def _call(self, function: Any, arguments: Any) -> Any:
        if not isinstance(function, Name):
            return None
        arguments = arguments if isinstance(arguments, list) and arguments else [None]
        if function.name == "_reconstructor" and isinstance(arguments[0], Name):
            function = arguments[0]  # protocols 0 and 1 make objects this way
        if function.name == "NumpyArrayWrapper":
            return _ArrayWrapper()
        if function.name == "_ufunc_reconstruct":
            self._refer(*[*arguments, None][:2])
        elif function.name == "_convert_to_stringdtype_kwargs":
            return _Dtype(0, has_objects=True)
        elif function == ("numpy", "dtype") and isinstance(code := _known(arguments[0]), str):
            return _Dtype(int(re.sub(r"\D", "", code) or 0), code.startswith("O"))
        return None

    def _build(self, target: Any, state: Any) -> Any:
        if isinstance(state, dict):
            self._facts.keys.update(state)
            if isinstance(version := state.get(_VERSION), str) and len(self._facts.versions) < 100:
                self._facts.versions.add(version)
        if isinstance(target, _ArrayWrapper):
            self._pass_array(state if isinstance(state, dict) else {})
        elif isinstance(target, _Dtype) and isinstance(state, list) and len(state) >= 8:
            size, _, flags = state[5:8]
            if isinstance(size, int) and isinstance(flags, int):
                target.size = size if size >= 0 else target.size
                target.has_objects = bool(flags & 1)
            return target
        return None

    def _pass_array(self, state: dict[str, Any]) -> None:
        dtype, shape = _known(state.get("dtype")), state.get("shape")
        is_shape = isinstance(shape, list) and all(isinstance(size, int) for size in shape)
        if not (isinstance(dtype, _Dtype) and is_shape) or self._depth > _MAX_NESTING:
            raise UnreadableError("an array whose size is not stated")
        if dtype.has_objects:
            PickleReader(self._opcodes, self._facts, self._kept, self._depth + 1).run()
            return
        if state.get(_PADDING) is not None:
            self._opcodes.skip(self._opcodes.read(1)[0])
        self._opcodes.skip(math.prod(shape or ()) * dtype.size)

    def _remember(self, index: int) -> None:
        value, memo = self._stack[-1], self._memo
        if index >= self._memoized:
            self._memoized += 1
        if isinstance(value, str | Name | _Dtype):
            memo[index] = value
        else:
            memo.pop(index, None)
        if len(memo) > _MEMO_ENTRIES:
            # A vocabulary has millions of strings, and hardly any is ever part of a name.
            words = _KEYS.union(*self._facts.names)
            telling = [i for i, v in memo.items() if not isinstance(v, str) or v in words]
            kept = self._kept.union(telling[: _MEMO_ENTRIES // 2], [index])
            self._memo = {i: memo[i] for i in kept if i in memo}


def _known(value: Any) -> Any:
    if isinstance(value, _Forgotten):
        raise ForgottenError(value.at)
    return value
