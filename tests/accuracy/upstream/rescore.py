"""Choose each case's changelog entry again, in seconds, from the clues that its last run kept.

    python -m tests.accuracy.upstream.rescore [SET...]

Two more figures say how far the choice can be trusted: what happens when every weight is off by
up to 30%, and how often another pull request is named when the case's own entries are taken out.
"""

import functools
import random
import sys
from collections import Counter

from packaging.version import Version

from harness.explain.upstream.archive import changelog_of
from harness.explain.upstream.changelog import entries_between
from harness.explain.upstream.choice import WEIGHTS, choose, nearest
from harness.explain.upstream.signs import candidates
from tests.accuracy.upstream import recording
from tests.accuracy.upstream.cases import SETS, read_cases

TRIALS = 200
SPREAD = 0.3


@functools.cache
def entries_of(old, new):
    return entries_between(changelog_of(Version(new)), Version(old), Version(new))


def trials_of(title):
    """Yield each recorded case with its pull requests, its candidates, and those without them."""
    for name, case in read_cases(title).items():
        if (recorded := recording.read(name)) is not None:
            own, entries = set(case["pull_requests"]), entries_of(recorded.old, recorded.new)
            others = [entry for entry in entries if own.isdisjoint(entry.pull_requests)]
            yield name, own, candidates(entries, recorded.clues), candidates(others, recorded.clues)


def outcome(found, own, weights=WEIGHTS):
    _, entry = choose(found, weights)
    if entry is None or not entry.pull_requests:
        return "none"
    return "own" if own.intersection(entry.pull_requests) else "another's"


def rescore(title):
    plain, perturbed, without_own = Counter(), Counter(), Counter()
    generator = random.Random(0)
    trials = [
        {kind: generator.uniform(1 - SPREAD, 1 + SPREAD) * each for kind, each in WEIGHTS.items()}
        for _ in range(TRIALS)
    ]
    for name, own, found, others in trials_of(title):
        plain[result := outcome(found, own)] += 1
        if result == "none" and any(own.intersection(e.pull_requests) for e in nearest(found)):
            plain["own among the nearest"] += 1
        perturbed.update(outcome(found, own, weights) for weights in trials)
        without_own[outcome(others, own)] += 1
        if result != "own":
            print(f"{name:28} {result}")
    means = {result: round(count / TRIALS, 2) for result, count in perturbed.items()}
    print(f"{title}: {dict(plain)}; perturbed {means}; without own entries {dict(without_own)}")


if __name__ == "__main__":
    for title in sys.argv[1:] or SETS:
        rescore(title)
