"""Why runs may prove nothing. Each function gives the reason, or an empty string."""

import re

from harness.compare import Comparer, blind_spot, describe_failure
from harness.compare.changes import OUTCOME
from harness.compare.tolerance import is_ignored
from harness.records import Run

# The first of these that a scenario has are its results. A scaler that fits the same on both
# sides is no evidence about a model whose predictions differ from run to run.
_RESULT_ROLES = (
    ("labels", "clusters", "predicted", "score"),
    ("fitted", "transformed", "recorded"),
    ("printed",),
)


def not_run(run: Run, *, is_standard: bool) -> str:
    """A candidate that hangs is a finding. A standard that does just gives nothing to go by."""
    if not run.ran or (is_standard and run.status == "timeout"):
        return f"has no result on {run.release}: {run.reason or describe_failure(run)}"
    return ""


def flaky(comparer: Comparer) -> str:
    return "fails on only some runs of one release" if OUTCOME in comparer.unstable else ""


def nothing_compared(comparer: Comparer, old: Run, new: Run) -> str:
    def is_caption(name: str) -> bool:
        value = old.values.get(name, new.values.get(name))
        return abouts[name].role == "printed" and not re.search(r"\d", str(value))

    if reason := blind_spot(new):
        return reason
    abouts = new.about | old.about
    for roles in _RESULT_ROLES:
        results = [name for name, about in abouts.items() if about.role in roles]
        heeded = [
            name
            for name in results
            if not is_ignored(name, comparer.overrides) and not is_caption(name)
        ]
        shared = [name for name in heeded if name in old.values and name in new.values]
        if any(name not in comparer.unstable for name in shared):
            return ""
        if shared:
            return "gives other results on every run of one release: seed what is random"
        if heeded:
            return f"has no result that both {old.release} and {new.release} produced"
    return "recorded nothing to compare but what the settings ignore"
