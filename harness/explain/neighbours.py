"""Find two neighbouring releases between which a replayed call starts to differ.

Releases that lie far apart share no Python, so neither can be given the other's packages.
Neighbours do share one.
"""

from dataclasses import replace

from harness.environments import Needs
from harness.errors import UnavailableError, WorkError
from harness.explain.bisection import boundary
from harness.explain.lab import Setup
from harness.explain.proof import Symptom
from harness.stacks import Axis, Stack
from harness.timeline import Pair


def neighbours(symptom: Symptom, axis: Axis, pair: Pair) -> dict[Stack, Setup]:
    """Return the last release with the old result and the next one, or nothing if that fails."""
    lab, (old, new) = symptom.lab, pair
    between = [Stack(stack.release) for stack in axis.between(old, new)]
    setups = {old: symptom.old, new: symptom.new}
    # The call's inputs may be tables. It has no use for the script's other packages.
    needs = Needs(requirements=("pandas",) if "pandas" in symptom.old.environment.packages else ())

    def is_good(stack: Stack) -> bool | None:
        try:
            environment = lab.runner.environments.get(stack.release, needs)
        except (UnavailableError, WorkError):
            return None
        trial = setups[stack] = replace(symptom.new, environment=environment, label=stack.label)
        differs = symptom.differs(symptom.old, trial)
        if differs is not None:
            lab.note(trial, "the call alone", "differs" if differs else "gives the old result")
        return None if differs is None else not differs

    # Most changes come with the first release of a series, and each trial may be a download.
    steps = [old, *between, new]
    firsts = [
        b for a, b in zip(steps, between, strict=False) if a.release.series != b.release.series
    ]
    good, bad = boundary([old, *firsts, new], is_good)
    rest = steps[steps.index(good) : steps.index(bad) + 1]
    if len(rest) > 2:
        good, bad = rest[-2:] if is_good(rest[-2]) else boundary(rest, is_good)
    return {} if (good, bad) == pair else {good: setups[good], bad: setups[bad]}
