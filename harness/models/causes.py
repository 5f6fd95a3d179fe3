"""Why a saved model changes between two releases: which step, and which package.

Parameters are never tried, as they are for a script: a model that is loaded is not constructed.
"""

from dataclasses import replace

from harness.explain.budget import OutOfTimeError
from harness.explain.crossing import Blame, Crossing
from harness.explain.finding import changelog_link
from harness.explain.lab import Lab, Setup
from harness.explain.moves import SwapPackages
from harness.explain.proof import Disagreement, Proof, concluded, prove
from harness.models.survey import Model, Step
from harness.models.verdicts import first_error, part_of
from harness.records import Cause, Run
from harness.releases.release import PROJECT
from harness.text import abridged
from harness.timeline import Pair

_MOST_MODELS = 5


def find_causes(lab: Lab, pair: Pair, old: Setup, new: Setup, models: list[Model]) -> list[Cause]:
    causes: list[Cause] = []
    changed = [model for model in models if _Experiments(lab, model, old, new).differs(old, new)]
    for model in changed[:_MOST_MODELS]:
        try:
            found = _Experiments(lab, model, old, new).causes(Crossing(lab, pair))
        except OutOfTimeError as error:
            return [*causes, Cause(kind="unexplained", subject=model.name, summary=str(error))]
        found[0].experiments = lab.take_log()
        causes += found
    return causes


def failed_step(model: Model, run: Run) -> Step | None:
    """A file that does not load has no steps, so they are found by the class that failed."""
    error = first_error(run)
    if error is None or error.where is None:
        return None
    if error.method != "load":
        return model.step(error.where)
    holders = [step for step in model.steps if error.where in step.holds]
    return holders[0] if len(holders) == 1 else None


def describe_step(model: Model, step: Step) -> str:
    if step.path:
        return f"step {step.path!r} ({step.kind}) of {model.name}"
    return model.name if model.name == step.kind else f"{model.name} ({step.kind})"


class _Experiments:
    def __init__(self, lab: Lab, model: Model, old: Setup, new: Setup) -> None:
        self._lab, self._model, self._old, self._new = lab, model, old, new

    def differs(self, first: Setup, second: Setup) -> bool | None:
        """Return None where an experiment ends in a way that neither release does."""
        known = [self._ending(side) for side in (self._old, self._new)]
        endings = [self._ending(side) for side in (first, second)]
        if any(ending not in known for ending in endings):
            return None
        if known[0] != known[1] and None in known:
            return endings[0] != endings[1]
        return bool(self._lab.comparer.differences(self._part(first), self._part(second)))

    def causes(self, crossing: Crossing) -> list[Cause]:
        endings = [self._ending(side) for side in (self._old, self._new)]
        is_failure = endings[0] != endings[1] and None in endings
        blame = crossing.blame(self._old, self._new, self.differs)
        if is_failure:
            failing = self._new if endings[1] else self._old
            step = failed_step(self._model, self._part(failing))
            error = first_error(self._part(failing))
            release = failing.release
            what = f"fails: {abridged(error.message) if error else self._ending(failing)}"
        else:
            sides = blame.alike if blame.scikit_learn and blame.alike else (self._old, self._new)
            step = self._first_to_differ(*sides)
            release, what = self._new.release, "is the first to answer differently"
        where = describe_step(self._model, step) if step else self._model.name
        summary = f"On {release}, {where} {what.rstrip('.')}."
        for cause in blame.dependencies:
            cause.summary = f"{summary} {cause.summary}"
        if blame.scikit_learn is False:
            return blame.dependencies
        return [self._own(blame, step, summary, is_failure), *blame.dependencies]

    def _own(self, blame: Blame, step: Step | None, summary: str, is_failure: bool) -> Cause:
        subject = (step or self._model.steps[0]).kind
        proof = self._proof(*blame.alike) if blame.alike else None
        if proof is None:
            summary += " No experiment could tell scikit-learn from the packages beside it."
            return Cause(kind="unexplained", subject=subject, summary=summary)
        cause = Cause(
            kind="api" if is_failure else "implementation",
            subject=subject,
            summary=f"{summary} Changing only scikit-learn is enough to cause it.",
            link=changelog_link(self._new.release),
        )
        return concluded(cause, proof)

    def _proof(self, old: Setup, new: Setup) -> Proof | None:
        """Among the same packages, going back to the old scikit-learn must undo the change."""
        back = SwapPackages({PROJECT: old.environment.packages[PROJECT]})
        return prove(Disagreement(self._lab, old, new, self.differs), [back])

    def _part(self, setup: Setup) -> Run:
        return part_of(self._lab.run(setup), self._model.name)

    def _ending(self, setup: Setup) -> str | None:
        """Return how the model fails there, if it does. Later lines vary with other packages."""
        run = self._part(setup)
        if error := first_error(run):
            return error.message.partition("\n")[0]
        return None if run.values else run.status

    def _first_to_differ(self, old: Setup, new: Setup) -> Step | None:
        """Steps finish innermost and earliest first, so the first to differ had the same input."""
        watched = [
            replace(side, scenario=replace(side.scenario, options=_watching(side)))
            for side in (old, new)
        ]
        before, after = (self._lab.outcome(side) for side in watched)
        if not (before.result and after.result):
            return None
        moved = {found.name for found in self._lab.comparer.differences(before.run, after.run)}
        finished = before.result.get(self._model.name, {}).get("finished", [])
        path = next((each["step"] for each in finished if each["value"] in moved), "")
        if len(self._model.steps) > 1:
            words = f"the first to differ is {path or 'the model itself'}"
            self._lab.note(new, "recording the output of each step", words)
        return self._model.step(path)


def _watching(setup: Setup) -> dict[str, object]:
    return {**setup.scenario.options, "watch": True, "strict": False}
