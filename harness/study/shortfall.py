"""Whether the harness failed to do the work, as opposed to finding something."""

from collections.abc import Sequence

from harness.compare import describe_failure
from harness.errors import HarnessError, UsageError, WorkError
from harness.timeline import Timeline


def shortfall(timelines: Sequence[Timeline], in_shard: bool) -> HarnessError | None:
    """Return the failure to end on. A shard sees too few releases to miss a result."""
    for timeline in timelines:
        for stack in timeline.axis.asked:
            if trouble := timeline.outcomes[stack].trouble:
                return WorkError(
                    f"Nothing ran on {stack.title}. {trouble}"
                    if stack.release.is_absent
                    else f"scikit-learn {stack} was not run. {trouble}"
                )
    has_results = any(
        timeline.run(s).status == "ok" for timeline in timelines for s in timeline.stacks
    )
    for timeline in timelines:
        if has_results and (timeline.scenario.is_found or timeline.scenario.is_suite):
            continue  # it is among the verdict's gaps, and the rest goes on
        name, runs = timeline.scenario.name, [timeline.run(s) for s in timeline.axis.asked]
        if lacking := next((run for run in runs if run.error and run.error.missing_module), None):
            return UsageError(f"{name} cannot run. {lacking.reason}")
        if in_shard or any(run.ran for run in runs):
            continue
        if runs[-1].stopped:
            return WorkError(f"No release ran {name} to its end. It {runs[-1].stopped[0]}.")
        kind = UsageError if all(run.error is not None for run in runs) else WorkError
        return kind(f"No release ran {name}. {runs[-1].reason}")
    runs = [timeline.run(stack) for timeline in timelines for stack in timeline.stacks]
    if in_shard or not runs or any(run.status == "ok" for run in runs):
        return None
    # A later release's error may hide the one that the code has by itself.
    scenario, last = timelines[-1].scenario, timelines[-1].run(timelines[-1].stacks[0])
    message = (
        f"No release ran {scenario.name} to its end, so there is nothing to compare. "
        f"On {last.release} it {describe_failure(last)}"
    )
    if last.error and last.error.type == "FileNotFoundError":
        message += (
            f"\nRelative paths reach only into {scenario.root}. "
            "To take in more, put a pyproject.toml in the folder that holds it all."
        )
    return WorkError(message)
