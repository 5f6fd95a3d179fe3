"""What the pipeline asks of the thing that it studies."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from harness.errors import HarnessError, UsageError
from harness.explain import explain
from harness.records import Command, Comparison, Document, ScenarioResult
from harness.stacks import Axis
from harness.study.session import Session
from harness.study.shortfall import shortfall
from harness.text import count
from harness.timeline import Timeline


class Subject(ABC):
    """Scripts, tests, a saved model or the atlas. It makes timelines, and decides nothing."""

    command: Command = "run"
    tries_fixes = True

    def __init__(self, session: Session) -> None:
        self.session = session

    def take_share(self, shard: tuple[int, int], axis: Axis) -> tuple[dict[str, str], Axis]:
        """Keep only this shard's work. Returns what all the shards agree on, and its stacks."""
        raise UsageError("This work cannot be split into shards. Leave out --shard.")

    def settle(self, axis: Axis) -> Axis:
        """Return the stacks to study, where those that the harness chose turn out not to work."""
        return axis

    @abstractmethod
    def run_table(self, axis: Axis) -> list[Timeline]:
        """Return a timeline for each scenario, with a run on every stack that was asked for."""

    def why_left_out(self, timeline: Timeline) -> str:
        """Return why the verdict goes on without the scenario; empty if it does not."""
        return ""

    def mend(self, timelines: Sequence[Timeline]) -> dict[Timeline, Timeline]:
        """Return, for those whose code it edits, the timelines that the verdict is then about."""
        return {}

    def compare(self, timeline: Timeline) -> list[Comparison]:
        return timeline.compare_asked()

    def prepare_explanation(self, changed: Sequence[Timeline]) -> None:
        """Called once with the timelines that hold a change, before any is explained."""
        if changed:
            self.session.progress.say(
                f"{count(len(changed), 'scenario')} changed. Looking for the release and the cause."
            )

    def explain(self, timeline: Timeline, result: ScenarioResult) -> None:
        """Fill in the result's changes, with their causes, and its patch."""
        result.changes, result.patch = explain(
            timeline,
            budget_seconds=self.session.project.settings.explain_budget,
            say=self.session.progress.status,
            try_fixes=self.tries_fixes,
            seeds=self.session.options.seeds,
        )

    def join_patches(self, results: Mapping[Timeline, ScenarioResult]) -> None:  # noqa: B027
        """Called once all are explained, for scenarios that may share files."""

    def finish(self, document: Document, timelines: Sequence[Timeline]) -> None:  # noqa: B027
        """Add to the document what is particular to the subject, before the verdict is taken."""

    def shortfall(self, timelines: Sequence[Timeline]) -> HarnessError | None:
        return shortfall(timelines, in_shard=self.session.options.shard is not None)
