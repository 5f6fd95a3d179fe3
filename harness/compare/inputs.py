"""Whether two releases gave a call the same inputs."""

from harness.compare.arrays import sketches_agree
from harness.records import Call, Fingerprint


def inputs_identical(old: Call, new: Call) -> bool:
    return _digests(old) == _digests(new)


def inputs_agree(old: Call, new: Call) -> bool:
    """Identical but for rounding noise."""
    # Whether a call draws from the global generator at all is its own behaviour, not an input.
    if old.inputs.keys() - {"generator"} != new.inputs.keys() - {"generator"}:
        return False
    return all(
        _close(old.inputs[name], new.inputs[name]) for name in old.inputs.keys() & new.inputs
    )


def _digests(call: Call) -> dict[str, str]:
    return {name: found.digest for name, found in call.inputs.items() if name != "generator"}


def _close(old: Fingerprint, new: Fingerprint) -> bool:
    if old.digest == new.digest:
        return True
    relative = 1e-5 if old.single or new.single else 1e-9
    return old.layout == new.layout and sketches_agree(old.sketch, new.sketch, relative)
