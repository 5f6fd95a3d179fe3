"""Read a run's JSON, keeping one copy of whatever it has in common with other runs.

Runs of one scenario are alike in nearly all of their calls and values, and a command holds hundreds
of them. What is shared must never be changed in place.
"""

import functools
import sys
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
from msgspec import Raw

from harness.records import About, Call, Run

split_object = msgspec.json.Decoder(dict[str, Raw]).decode
_split_array = msgspec.json.Decoder(list[Raw]).decode


def _remembering(kind: Any) -> Callable[[bytes], Any]:
    return functools.lru_cache(maxsize=20_000)(msgspec.json.Decoder(kind).decode)


_value, _about, _call = _remembering(Any), _remembering(About), _remembering(Call)


def decode_run(fields: Mapping[str, Raw], **known: Any) -> Run:
    """From the fields of a JSON object, and those that are `known` from elsewhere."""
    rest = dict(fields)
    values, about = (split_object(rest.pop(name, b"{}")) for name in ("values", "about"))
    calls = _split_array(rest.pop("calls", b"[]"))
    run = msgspec.convert(known | {n: msgspec.json.decode(raw) for n, raw in rest.items()}, Run)
    run.values = {sys.intern(name): _value(bytes(raw)) for name, raw in values.items()}
    run.about = {sys.intern(name): _about(bytes(raw)) for name, raw in about.items()}
    run.calls = [_call(bytes(raw)) for raw in calls]
    return run
