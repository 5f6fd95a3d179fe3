"""Run both sides of a change under other seeds for the diverging call."""

import contextlib
import math
import statistics
from dataclasses import dataclass
from typing import Any, Literal

from harness.environments.host_libraries import make_importable
from harness.errors import WorkError
from harness.explain.budget import OutOfTimeError
from harness.explain.lab import Lab, Setup, processor_seconds, spared_seconds
from harness.explain.reseeding.statistics import weigh
from harness.explain.upstream.sides import DivergingCall
from harness.records import Difference, Run, key_of
from harness.records.upstream import Reseeding

DEFAULT_SEEDS = 10
_CHEAP_SECONDS = 20  # of processor time, for all the runs that are made unasked
_MOST_VALUES = 3  # each further value widens the intervals of all


@dataclass(frozen=True)
class _Value:
    name: str
    measure: Literal["score", "distance"]


_Readings = dict[_Value, float | None]  # of one run; None where it lacks the value


def measure_reseeding(
    lab: Lab,
    whole: tuple[Setup, Setup],
    name: str,
    *,
    alone: tuple[Setup, Setup, str] | None = None,
    seeds: int | None = None,
) -> Reseeding | None:
    """Return how the change at the call `name` compares with reseeding; None if it is not random.

    `alone` is the same call in a cheaper script. Without `seeds`, the whole script is run again
    only where that costs seconds and has no effects.
    """
    sides = DivergingCall(lab, *whole, name)
    with contextlib.suppress(OutOfTimeError, WorkError):
        if seeds == 0 or not _is_random(DivergingCall(lab, *alone) if alone else sides):
            return None
        if seeds is None and not _is_cheap(sides):
            return Reseeding(0)
        try:
            return _measure(sides, seeds or DEFAULT_SEEDS)
        except WorkError as error:
            return Reseeding(0, reason=str(error))
    return None


def _is_random(sides: DivergingCall) -> bool:
    """Many models take a seed that their solver never uses, so only a run can tell."""
    if not any("random_state" in step.in_effect for step in sides.steps):
        return False
    # Two seeds, since a result with few possible values may come out the same by chance.
    trials = ((sides.old, 1), (sides.new, 2))
    return any(sides.differs(side, _reseeded(sides, side, seed)) for side, seed in trials)


def _is_cheap(sides: DivergingCall) -> bool:
    lab = sides.lab
    has_effects = lab.runner.permissions.writes or lab.runner.permissions.network
    outcomes = [lab.outcome(side) for side in (sides.old, sides.new)]
    pair = sum(processor_seconds(each) + spared_seconds(each) for each in outcomes)
    return not has_effects and DEFAULT_SEEDS * pair <= _CHEAP_SECONDS


def _reseeded(sides: DivergingCall, setup: Setup, seed: int) -> Setup:
    module, subject = sides.call.api
    reseed = {"module": module, "subject": subject, "seed": seed}
    # The probe cannot reach into worker processes, and `trace` does without them.
    uses_workers = any(c.given.get("n_jobs") not in (None, 1) for c in sides.lab.run(setup).calls)
    trace = setup.intervention.trace or uses_workers
    return setup.intervened(upstream={"reseed": reseed}, trace=trace)


def _measure(sides: DivergingCall, seeds: int) -> Reseeding:
    make_importable("scipy>=1.11")
    lab = sides.lab
    before, after = lab.run(sides.old), lab.run(sides.new)
    comparer = lab.comparer_for(sides.old, sides.new)
    values = _values(before, after, comparer.differences(before, after))

    def read(run: Run) -> _Readings:
        sizes = {found.name: found.size for found in comparer.differences(before, run)}
        return {value: _read(value, run, sizes) for value in values}

    def run_with(trial: tuple[Setup, int]) -> _Readings:
        setup = _reseeded(sides, *trial)
        lab.say(f"{setup.scenario.name}: seed {trial[1]} of {seeds} on {setup.release}")
        # Past the lab and its budget: these runs were asked for, or found to be cheap.
        outcome = lab.known(setup) or lab.runner.run_in(
            setup.scenario, setup.environment, setup.intervention
        )
        return read(outcome.run)

    # On each side, the run with the script's own seed comes first.
    olds, news = (
        [read(lab.run(side)), *lab.runner.map(run_with, [(side, n + 1) for n in range(seeds)])]
        for side in (sides.old, sides.new)
    )
    return _weighed(values, olds, news)


def _weighed(values: list[_Value], olds: list[_Readings], news: list[_Readings]) -> Reseeding:
    series = {}
    for value in values:
        old, new = (_complete([each[value] for each in side]) for side in (olds, news))
        # A value that no seed moves does not depend on this call.
        if old and new and (len(set(old[1:])) > 1 or len(set(new[1:])) > 1):
            series[value] = ((old[0], new[0]), old[1:], new[1:])
    chosen = [value for value in series if value.measure == "score"][:_MOST_VALUES]
    chosen = chosen or list(series)[:1]
    if not chosen:
        return Reseeding(0, reason="No changed result both varies with the seed and always exists.")
    weighed = [weigh(value.name, value.measure, *series[value], len(chosen)) for value in chosen]
    return Reseeding(len(olds) - 1, weighed)


def _values(before: Run, after: Run, differences: list[Difference]) -> list[_Value]:
    """Return the changed values that could be measured, those that the user sees first."""
    values = []
    for found in sorted(differences, key=lambda found: key_of(found.name).is_inner):
        if found.name not in before.values or found.name not in after.values:
            continue
        about = before.about[found.name]
        is_number = about.role in ("recorded", "printed") and math.prod(about.shape) == 1
        # The scores of folds have a mean. A curve or a confusion matrix has none worth telling.
        is_folds = key_of(found.name).maker.startswith("cross_val") and len(about.shape) == 1
        is_score = about.role == "score" and (not about.shape or is_folds)
        is_seen = not key_of(found.name).is_inner
        if (is_score or is_number) and is_seen and _mean(before.values[found.name]) is not None:
            values.append(_Value(found.name, "score"))
        elif about.role in ("labels", "clusters", "predicted", "transformed", "fitted", "split"):
            values.append(_Value(found.name, "distance"))
    # A score that is then printed or recorded counts once.
    distinct: dict[object, _Value] = {}
    for value in sorted(values, key=lambda value: before.about[value.name].role != "score"):
        means = tuple(_mean(run.values[value.name]) for run in (before, after))
        distinct.setdefault(means if value.measure == "score" else value, value)
    return list(distinct.values())


def _read(value: _Value, run: Run, sizes: dict[str, float]) -> float | None:
    if value.name not in run.values:
        return None
    return _mean(run.values[value.name]) if value.measure == "score" else sizes.get(value.name, 0.0)


def _mean(value: Any) -> float | None:
    numbers = value if isinstance(value, list) else [value]
    if numbers and all(type(number) in (int, float) for number in numbers):
        return statistics.fmean(numbers)
    return None


def _complete(numbers: list[float | None]) -> list[float]:
    """Leaving out the seeds under which a run failed would flatter that side."""
    return [] if None in numbers else [number for number in numbers if number is not None]
