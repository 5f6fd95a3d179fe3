"""Fit the weights of the signs to the recorded cases, and check them on cases left out of the fit.

    python -m tests.accuracy.upstream.weights

A score is read as the log-odds that an entry is the right one, against its rivals and against
"no entry". Each case also counts without its own entries, when "no entry" is right.
"""

from collections import Counter

import numpy as np
from scipy.optimize import minimize

from harness.explain.upstream.choice import WEIGHTS, score
from tests.accuracy.upstream.cases import SETS
from tests.accuracy.upstream.rescore import outcome, trials_of

UNMENTIONED = 0.3  # changes without an entry, for each change with one
PENALTY = 0.3  # keeps the weight of a rare sign small
FOLDS = 6


def counts_of(found):
    """Return a row for each candidate, with the count of each sign."""
    units = [dict.fromkeys(WEIGHTS, 0) | {kind: 1} for kind in WEIGHTS]
    return np.array([[score(each, unit) for unit in units] for each in found], ndmin=2)


def fit(trials):
    """Return the weights, and the score of "no entry"."""
    choices = []
    for _, own, found, others in trials:
        cited = [each for each in others if each.entry.pull_requests]
        for share, listed in ((1, found), (UNMENTIONED, cited)):
            is_own = [not own.isdisjoint(each.entry.pull_requests) for each in listed]
            rows = np.zeros((len(listed) + 1, len(WEIGHTS) + 1))
            rows[:-1, :-1], rows[-1, -1] = counts_of(listed) if listed else 0, 1
            rows[:, list(WEIGHTS).index("remote")] = 0  # the other scopes count from this one
            choices.append((share, rows, np.array([*is_own, not any(is_own)])))

    def loss(weights):
        slope = 2 * PENALTY * np.append(weights[:-1], 0)
        total = slope @ weights / 2
        for share, rows, is_right in choices:
            odds = np.exp(rows @ weights)
            right = odds * is_right
            total += share * np.log(odds.sum() / right.sum())
            slope += share * (odds / odds.sum() - right / right.sum()) @ rows
        return total, slope

    *weights, no_entry = minimize(loss, np.zeros(len(WEIGHTS) + 1), jac=True).x.tolist()
    return dict(zip(WEIGHTS, weights, strict=True)), no_entry


def main():
    trials = [trial for title in SETS for trial in trials_of(title)]
    weights, no_entry = fit(trials)
    for kind, weight in weights.items():
        print(f"{kind:14} {weight:5.2f}  in use {WEIGHTS[kind]:5.2f}")
    print(f"{'no entry':14} {no_entry:5.2f}")
    plain, without_own = Counter(), Counter()
    for fold in range(FOLDS):
        weights, _ = fit([trial for at, trial in enumerate(trials) if at % FOLDS != fold])
        for _, own, found, others in trials[fold::FOLDS]:
            plain[outcome(found, own, weights)] += 1
            without_own[outcome(others, own, weights)] += 1
    print(f"left out of the fit: {dict(plain)}; without own entries {dict(without_own)}")


if __name__ == "__main__":
    main()
