"""How long each scenario took last time, to tell the user and to start the longest first."""

import contextlib
import hashlib
from pathlib import Path

from harness.cache import cache_root
from harness.running.scenario import Scenario


def last_seconds(scenario: Scenario) -> float | None:
    with contextlib.suppress(OSError, ValueError):
        return float(_file(scenario).read_text())
    return None


def remember_seconds(scenario: Scenario, seconds: float) -> None:
    with contextlib.suppress(OSError):
        _file(scenario).write_text(f"{seconds:.3f}")


def _file(scenario: Scenario) -> Path:
    identity = repr((scenario.root, scenario.path, scenario.name, scenario.arguments))
    return cache_root() / "results" / f"{hashlib.sha1(identity.encode()).hexdigest()}.seconds"
