"""Entropy: the seed of a generator that was given none, and the bytes of a random identifier."""

import contextlib
import hashlib
import os
import random
from types import FrameType
from typing import Any, Dict, Iterator, Optional

from ...imports import after_import
from ...intercept import intercept
from ...places import caller, package_of
from .askers import Askers, StandIn

_SEED_BYTES = 16


class Entropy:
    def __init__(self, askers: Askers, process: str, seed: int) -> None:
        self._askers, self._process, self._seed = askers, process, seed
        self._counts: Dict[Any, int] = {}

    def seed_generators(self) -> None:
        intercept(random.Random.seed, self._seed_python)
        for name in ("numpy.random.bit_generator", "numpy.random._bit_generator"):
            after_import(name, lambda module: StandIn.replace(module, "randbits", self._seed_numpy))

    def seed_identifiers(self) -> None:
        if not self._askers.has_effects:  # a real key or token must be new each time
            StandIn.replace(os, "urandom", self._urandom)
            StandIn.replace(random, "_urandom", self._urandom)

    @contextlib.contextmanager
    def apart(self, name: str) -> Iterator[None]:
        """Within the block, what is drawn depends on this name, and on nothing drawn before."""
        outer = self._process, self._counts
        self._process, self._counts = name, {}
        try:
            yield
        finally:
            self._process, self._counts = outer

    def _draw(self, frame: FrameType, purpose: str, size: int) -> Optional[bytes]:
        """Each library has its own sequence for each purpose, so one more draw shifts no other."""
        asker = self._askers.of(frame)
        if asker is None:
            return None
        name = asker.library, asker.thread, purpose
        count = self._counts[name] = self._counts.get(name, 0) + 1
        return hashlib.shake_128(ascii((self._seed, self._process, name, count)).encode()).digest(
            size
        )

    def _urandom(self, frame: FrameType, real: Any, size: int) -> bytes:
        purpose = "uuid" if package_of(frame) == "uuid" else "bytes"
        return (self._draw(frame, purpose, size) if size > 0 else None) or real(size)

    def _seed_numpy(self, _: FrameType, real: Any, bits: int) -> int:
        drawn = self._draw(caller(), "numpy", bits // 8)  # the probe wraps some of its functions
        return int.from_bytes(drawn, "big") if drawn else int(real(bits))

    def _seed_python(self, original: Any, args: Any, kwargs: Any) -> Any:
        is_unseeded = (args[1] if args[1:] else kwargs.get("a")) is None
        drawn = self._draw(caller(), "random", _SEED_BYTES) if is_unseeded else None
        if drawn is None:
            return original(*args, **kwargs)
        return original(args[0], int.from_bytes(drawn, "big"))
