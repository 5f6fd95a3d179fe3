"""Stored outcomes, for scenarios whose every input is known."""

import contextlib
import functools
import hashlib
import os
import platform
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from harness.cache import cache_root, write_whole
from harness.running.decoding import decode_run, split_object
from harness.running.scenario import Outcome
from harness.running.tapes import USED_TAPE
from harness.running.workers import LAUNCHER

_FORMAT = 1
_ARRAY_NAME = re.compile(r'"array":"(\w+)"')


class StoredOutcomes:
    def __init__(self) -> None:
        self._folder = cache_root() / "results"
        self.arrays = self._folder / "arrays"
        self.arrays.mkdir(parents=True, exist_ok=True)

    def key(self, reuse_key: str, environment: str, job: Mapping[str, Any]) -> str:
        parts = [_FORMAT, _context(), reuse_key, environment, job]
        return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:40]

    def load(self, key: str) -> Outcome | None:
        """None also for an entry that is damaged, out of date, or whose arrays are gone."""
        try:
            checksum, _, text = (self._folder / key).read_bytes().partition(b"\n")
            fields = split_object(text)
            if checksum != _checksum(text, msgspec.json.decode(fields["exported"])):
                return None
            run = decode_run(split_object(fields.pop("run")))
            outcome = Outcome(run, **{n: msgspec.json.decode(raw) for n, raw in fields.items()})
        except (OSError, KeyError, msgspec.DecodeError):
            return None
        stored = [value for value in outcome.run.values.values() if isinstance(value, dict)]
        names = {value["digest"] for value in stored}
        names.update(_ARRAY_NAME.findall(msgspec.json.encode(outcome.exported).decode()))
        return outcome if all((self.arrays / f"{n}.npy").exists() for n in names) else None

    def store(self, key: str, outcome: Outcome) -> None:
        """Keep it, unless it may be otherwise next time, or holds a secret."""
        run = outcome.run
        was_interrupted = run.error and run.error.type == "KeyboardInterrupt"
        if run.stopped or run.secrets or was_interrupted or USED_TAPE in outcome.exported:
            return
        text = msgspec.json.encode(outcome)
        with contextlib.suppress(OSError):  # a result that is not kept is only run again
            write_whole(self._folder / key, _checksum(text, outcome.exported) + b"\n" + text)


def _checksum(text: bytes, exported: Mapping[str, Any]) -> bytes:
    """It covers the environment variables that the run read, whose values are not stored."""
    variables = [os.environ.get(name) for name in exported.get("variables", ())]
    return hashlib.sha1(text + ascii(variables).encode()).hexdigest().encode()


@functools.cache
def _context() -> str:
    """The probe, and what selects the BLAS kernel: a cache may move to another machine."""
    digest = hashlib.sha256()
    for file in sorted(LAUNCHER.parent.rglob("*.py")):
        digest.update(file.read_bytes())
    tuning = ("OPENBLAS_", "NPY_", "MKL_", "SKLEARN_", "SCIPY_")
    processor = platform.node()
    with contextlib.suppress(OSError), open("/proc/cpuinfo") as info:
        first = info.read(8192).partition("\n\n")[0].splitlines()
        processor = str([row for row in first if row.startswith(("model", "flags", "Features"))])
    variables = sorted(item for item in os.environ.items() if item[0].startswith(tuning))
    digest.update(f"{processor}{variables}".encode())
    return digest.hexdigest()
