"""`from harness import record`, inside an environment."""

import sys
from typing import Optional


def record(name: str, value: object, *, against: Optional[str] = None) -> None:
    if not isinstance(against, (str, type(None))):
        raise TypeError("`against` is the name of another recorded value, not the value itself")
    # A worker process of the scenario imports this module too, and has no recorder.
    job = sys.modules.get("_harness_probe.job")
    if job is not None:
        job.record(name, value, against)
