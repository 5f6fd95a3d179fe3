"""Runs the experiments on one change, within a budget, and keeps their log."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from harness.compare import Comparer
from harness.environments import Environment
from harness.explain.budget import Budget
from harness.records import Experiment, Run
from harness.running import Intervention, Outcome, Pin, Runner, Scenario


@dataclass(frozen=True)
class Setup:
    """One side of an experiment."""

    scenario: Scenario
    environment: Environment
    intervention: Intervention = field(default_factory=Intervention)

    @property
    def release(self) -> str:
        return self.environment.release

    def intervened(self, **changes: Any) -> "Setup":
        return replace(self, intervention=replace(self.intervention, **changes))

    def pinned(self, pin: Pin) -> "Setup":
        return self.intervened(pins=(*self.intervention.pins, pin))

    def transplanted(self, outputs: Mapping[str, Any]) -> "Setup":
        return self.intervened(transplants={**self.intervention.transplants, **outputs})


class Lab:
    def __init__(
        self,
        runner: Runner,
        comparer: Comparer,
        budget: Budget,
        run_seconds: float,
        say: Callable[[str], None],
    ) -> None:
        self.runner = runner
        self.comparer = comparer
        self.budget = budget
        self.run_seconds = run_seconds
        self.say = say
        self._log: list[Experiment] = []
        self._done: list[tuple[Setup, Outcome]] = []

    def side(self, scenario: Scenario, outcome: Outcome) -> Setup:
        """The setup of a run that has been made, and need not be made again."""
        setup = Setup(scenario, self.runner.environment_of(outcome))
        self._done.append((setup, outcome))
        return setup

    def outcome(self, setup: Setup) -> Outcome:
        for known, outcome in self._done:
            if known == setup:
                return outcome
        self.budget.check()
        limit = 30 + 10 * self.run_seconds  # a pin can make a fit far slower
        outcome = self.runner.run_in(setup.scenario, setup.environment, setup.intervention, limit)
        self.budget.spent += outcome.seconds
        self._done.append((setup, outcome))
        return outcome

    def run(self, setup: Setup) -> Run:
        return self.outcome(setup).run

    def ask(self, setup: Setup, **question: Any) -> Any:
        """What the release itself says of its API; None where it has no such thing."""
        scenario = replace(setup.scenario, entry="describe", options=question, edits={})
        return self.outcome(Setup(scenario, setup.environment)).result

    def note(self, setup: Setup, tried: str, outcome: str) -> None:
        self.say(f"{setup.scenario.name}: {tried} on {setup.release} {outcome}")
        entry = Experiment(setup.release, tried, outcome)
        if entry not in self._log:
            self._log.append(entry)

    def take_log(self) -> list[Experiment]:
        log, self._log = self._log, []
        return log
