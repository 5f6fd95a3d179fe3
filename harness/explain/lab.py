"""Runs the experiments on one scenario, within a budget, and keeps their log."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from msgspec import structs

from harness.compare import Comparer
from harness.environments import Environment
from harness.explain.budget import Budget
from harness.explain.roots import Divergence
from harness.records import Experiment, Run
from harness.running import Intervention, Outcome, Runner, Scenario
from harness.running.preload import Preload
from harness.text import clip

_PROGRESS_WIDTH = 160
_LEAST_ROOM = 30
_SCIKIT_LEARN = Preload((("sklearn.linear_model", None), ("sklearn.model_selection", None)))


@dataclass(frozen=True)
class Setup:
    """One side of an experiment."""

    scenario: Scenario
    environment: Environment
    intervention: Intervention = field(default_factory=Intervention)
    # Parameters that only this side passes, as a fix.
    excused: frozenset[str] = field(default=frozenset(), compare=False)
    label: str = field(default="", compare=False)  # of its stack

    @property
    def release(self) -> str:
        is_own = self.environment.release in ("", self.label.partition("+")[0])
        return self.label if is_own else self.environment.release

    def intervened(self, **changes: Any) -> "Setup":
        return replace(self, intervention=replace(self.intervention, **changes))


def in_place_of(scenario: Scenario, entry: str, options: Mapping[str, Any]) -> Scenario:
    """Return a scenario that runs one of the probe's entries, among the same packages."""
    is_warm = any(module.startswith("sklearn") for module in scenario.preload.modules)
    preload = scenario.preload if is_warm else _SCIKIT_LEARN
    return replace(
        scenario, entry=entry, options=options, edits={}, original_lines={}, preload=preload
    )


def processor_seconds(outcome: Outcome) -> float:
    return float(outcome.exported.get("cpu", outcome.seconds))


def spared_seconds(outcome: Outcome) -> float:
    """Return the time of the fits that the run took from earlier ones."""
    return float(outcome.exported.get("spared_seconds", 0))


def outcome_as_finding(outcome: Outcome) -> Outcome:
    """Return the outcome with a package that it lacks counted as an error like any other."""
    error = outcome.run.error
    if error is None or error.missing_module is None:
        return outcome
    error = structs.replace(error, missing_module=None)
    return replace(outcome, run=structs.replace(outcome.run, error=error, reason=""))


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
        self.seeds: int | None = None  # how many the user wants a random change measured against
        self.is_exact = False  # a patch may add code or data that serves only to restore numbers
        self.exports: dict[str, Mapping[str, Any]] = {}  # calls' inputs, by their fingerprints
        self._log: list[Experiment] = []
        self._done: list[tuple[Setup, Outcome]] = []
        self._comparers: dict[tuple[bool, frozenset[str], int], Comparer] = {}
        self._divergences: dict[tuple[int, int, int], Divergence] = {}

    def branch(self, budget: Budget) -> "Lab":
        """Return a lab with a budget and a log of its own, which shares this one's runs."""
        lab = Lab(self.runner, self.comparer, budget, self.run_seconds, self.say)
        lab._done, lab._comparers, lab._divergences = self._done, self._comparers, self._divergences
        lab.exports, lab.seeds, lab.is_exact = self.exports, self.seeds, self.is_exact
        return lab

    def side(
        self, scenario: Scenario, outcome: Outcome, intervention: Intervention | None = None
    ) -> Setup:
        """Return the setup of a run that has been made, and need not be made again."""
        environment, label = self.runner.environment_of(outcome), outcome.run.release
        setup = Setup(scenario, environment, intervention or Intervention(), label=label)
        self._done.append((setup, outcome))
        return setup

    def known(self, setup: Setup) -> Outcome | None:
        return next((outcome for known, outcome in self._done if known == setup), None)

    def outcome(self, setup: Setup) -> Outcome:
        """Return the setup's run, which may have taken slow fits from earlier ones."""
        return self.known(setup) or self._make(setup, reuses_fits=True)

    def whole_outcome(self, setup: Setup) -> Outcome:
        """Return a run that did all its own work, as that of a patch must."""
        known = self.known(setup)
        return known if known and not spared_seconds(known) else self._make(setup, False)

    def _make(self, setup: Setup, reuses_fits: bool) -> Outcome:
        self.budget.check()
        limit = 60 + 10 * self.run_seconds  # another default can make a fit far slower
        intervention = replace(setup.intervention, reuses_fits=reuses_fits)
        outcome = self.runner.run_in(setup.scenario, setup.environment, intervention, limit)
        outcome = outcome_as_finding(outcome)
        if outcome.run.release != setup.release:
            outcome = replace(outcome, run=structs.replace(outcome.run, release=setup.release))
        self.budget.spent += processor_seconds(outcome)
        self._done.insert(0, (setup, outcome))
        return outcome

    def run(self, setup: Setup) -> Run:
        return self.outcome(setup).run

    def comparer_for(self, first: Setup, second: Setup) -> Comparer:
        is_edited = first.scenario.edits != second.scenario.edits
        excused = first.excused | second.excused
        key = is_edited, excused, len(self.comparer.unstable)
        if key not in self._comparers:
            comparer = self.comparer.across_fixes() if is_edited else self.comparer
            self._comparers[key] = comparer.excusing(excused) if excused else comparer
        return self._comparers[key]

    def diverge(self, first: Setup, second: Setup) -> Divergence:
        """Return where the runs of two setups part."""
        runs, comparer = (self.run(first), self.run(second)), self.comparer_for(first, second)
        key = id(runs[0]), id(runs[1]), id(comparer)  # all three live as long as the lab
        if key not in self._divergences:
            self._divergences[key] = Divergence(*runs, comparer)
        return self._divergences[key]

    def ask(self, setup: Setup, **question: Any) -> Any:
        """Return what the release itself says of its API; None where it has no such thing."""
        scenario = in_place_of(setup.scenario, "describe", question)
        return self.outcome(Setup(scenario, setup.environment)).result

    def note(self, setup: Setup, tried: str, outcome: str) -> None:
        entry = Experiment(setup.release, tried, outcome)
        if entry not in self._log:
            start, end = f"{setup.scenario.name}: ", f" on {setup.release} {outcome}"
            room = max(_PROGRESS_WIDTH - len(start + end), _LEAST_ROOM)  # the outcome comes last
            self.say(start + clip(tried, room) + end)
            self._log.append(entry)

    def take_log(self) -> list[Experiment]:
        log, self._log = self._log, []
        return log
