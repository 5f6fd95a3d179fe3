"""The locks that ship with the harness: release-day versions, and the hashes of their wheels.

`python -m harness.environments.relock` writes the file. A release maps a group of platforms to
"PYTHON CORE... + PANDAS...", and a pin maps a target, or "any", to its wheels' hashes.
"""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

from harness.environments.plan import Package, Plan, Target
from harness.environments.platforms import runnable
from harness.errors import WorkError

FORMAT = 1
SHIPPED = Path(__file__).with_name("locks.json")


@dataclass(frozen=True)
class Lock:
    target: Target
    core: dict[str, str]
    pandas: dict[str, str]  # what pandas adds; empty where it cannot be added

    def __str__(self) -> str:
        core, pandas = (
            [f"{name}=={version}" for name, version in sorted(group.items())]
            for group in (self.core, self.pandas)
        )
        return " ".join([self.target.python, *core, "+", *pandas])


class Locks:
    def __init__(self, path: Path) -> None:
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT:
            raise WorkError(f"{path} is of an unknown format. Install the harness again.")
        self._releases: dict[str, dict[str, str]] = document["releases"]
        self._hashes: dict[str, dict[str, str]] = document["hashes"]

    def lock(self, version: str, host: str) -> Lock | None:
        for platform in runnable(host):
            for platforms, line in self._releases.get(version, {}).items():
                if platform in platforms.split():
                    python, _, pins = line.partition(" ")
                    core, pandas = (
                        dict(pin.split("==") for pin in group.split()) for group in pins.split(" +")
                    )
                    return Lock(Target(python, platform), core, pandas)
        return None

    def covers(self, plan: Plan) -> bool:
        """Whether the plan is one of the locks, with or without pandas."""
        lock = self.lock(plan.release, plan.target.platform)
        if lock is None or lock.target != plan.target or any(p.file for p in plan.packages):
            return False
        return plan.versions in (lock.core, lock.core | lock.pandas)

    def hashes(self, package: Package, target: Target) -> list[str]:
        known = self._hashes.get(str(package), {})
        return (known.get(target.slug) or known.get("any", "")).split()


@functools.cache
def shipped_locks() -> Locks:
    return Locks(SHIPPED)
