"""How long each scenario took last time, to tell the user and to start the longest first."""

import contextlib
from pathlib import Path

from harness.cache import cache_root, digest
from harness.running.scenario import Scenario


def last_seconds(scenario: Scenario) -> float | None:
    with contextlib.suppress(OSError, ValueError):
        return float(_file(scenario).read_text())
    return None


def remember_seconds(scenario: Scenario, seconds: float) -> None:
    with contextlib.suppress(OSError):
        _file(scenario).write_text(f"{seconds:.3f}")


def _file(scenario: Scenario) -> Path:
    identity = digest(scenario.root, scenario.path, scenario.name, scenario.arguments)
    return cache_root() / "results" / f"{identity}.seconds"
