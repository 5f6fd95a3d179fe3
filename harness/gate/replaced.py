"""Find out whether a change comes from a saved model or data that the pull request replaced."""

from dataclasses import dataclass, replace

from harness.explain.budget import Budget, OutOfTimeError
from harness.explain.lab import Lab, Setup
from harness.explain.packages.results import AnyResult
from harness.explain.proof import Move, concluded, prove
from harness.records import Cause, ScenarioResult
from harness.running import Scenario
from harness.study.session import Session
from harness.timeline import Timeline


@dataclass(frozen=True)
class _TakeBack(Move):
    scenario: Scenario  # today's, with the earlier file
    file: str

    def apply(self, lab: Lab, setup: Setup) -> Setup:
        return replace(setup, scenario=self.scenario)

    @property
    def words(self) -> str:
        return f"the earlier {self.file}"


def blame_replacement(
    session: Session, timeline: Timeline, result: ScenarioResult, taken_back: Scenario, file: str
) -> bool:
    """Fill in the result's changes and return True, unless the file plays no part in them."""
    changes = [change for _, change in timeline.changes()]
    if not changes or changes[0].severity == "unstable":
        return False
    budget = Budget.for_runs_of(timeline.run_seconds, session.project.settings.explain_budget)
    say = session.progress.status
    lab = Lab(timeline.runner, timeline.comparer, budget, timeline.run_seconds, say)
    sides = (lab.side(timeline.scenario_on(s), timeline.outcomes[s]) for s in timeline.axis.asked)
    symptom, move = AnyResult(lab, *sides), _TakeBack(taken_back, file)
    cause = Cause(kind="unexplained", subject=file)
    try:
        if proof := prove(symptom, [move]):
            cause = concluded(Cause(kind="code", subject=file), proof)
            cause.summary = (
                f"The new {file} changes this: with today's code and packages, the earlier file "
                "gives the old results."
            )
        elif symptom.differs(symptom.new, move.apply(lab, symptom.new)) is False:
            return False
        else:
            cause.summary = (
                f"{file} was replaced. With today's code and packages, the earlier file does not "
                "give the old results either, so their parts could not be told apart."
            )
    except OutOfTimeError as error:
        cause.summary = str(error)
    cause.experiments = lab.take_log()
    changes[0].causes, result.changes = [cause], changes
    return True
