"""Whether two releases gave a call the same inputs."""

from collections.abc import Collection

from harness.compare.arrays import sketches_agree
from harness.records import Call, Fingerprint


def inputs_identical(old: Call, new: Call, excused: Collection[str] = ()) -> bool:
    pairs = _paired(old, new, excused)
    return pairs is not None and all(a.digest == b.digest for a, b in pairs)


def inputs_agree(old: Call, new: Call, excused: Collection[str] = ()) -> bool:
    """Identical but for rounding noise, and for the parameters that are `excused`."""
    pairs = _paired(old, new, excused)
    return pairs is not None and all(_close(a, b) for a, b in pairs)


def _paired(
    old: Call, new: Call, excused: Collection[str]
) -> list[tuple[Fingerprint, Fingerprint]] | None:
    if old.inputs == new.inputs:
        return []
    olds, news = (
        {path for path in call.inputs if not any(part in excused for part in path.split("/"))}
        for call in (old, new)
    )
    # Whether a call draws from the global generator at all is its own behaviour, not an input.
    # Nor is it one whether the probe saw a model being fitted.
    if any(not path.endswith("fitted") for path in (olds ^ news) - {"generator"}):
        return None
    return [(old.inputs[path], new.inputs[path]) for path in olds & news]


def _close(old: Fingerprint, new: Fingerprint) -> bool:
    if old.digest == new.digest:
        return True
    relative = 1e-5 if old.single or new.single else 1e-9
    return old.layout == new.layout and sketches_agree(old.sketch, new.sketch, relative)
