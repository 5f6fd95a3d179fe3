"""Choose the entry of the changelog that explains a change. A wrong one is worse than none."""

from collections.abc import Mapping, Sequence

from harness.explain.upstream.changelog import Entry
from harness.explain.upstream.signs import Candidate
from harness.records.upstream import Mention

# Each sign's log-odds, after `python -m tests.accuracy.upstream.weights`. Rare signs are judged.
WEIGHTS: Mapping[str, float] = {
    "own": 3.75,
    "shared": 1.5,
    "remote": 0,
    "elsewhere": -1,  # it is listed under another package
    "announced": 2,  # "Changed models" has it, or points to it
    "fix": 1.25,
    "addition": -2.5,
    "no results": -2,
    "chosen": 1.25,
    "mentioned": 0,
    "output": 1,
    "doubtful": -1.5,
    "unmet": -3,
    "unstated": -1,  # it names no setting or kind of input that the change needs
    "symptom": 1,  # it describes how the results differ, as in their signs or by a NaN
    "cited": 3,  # a comment in the changed lines has its number
    "function": 0.5,  # it names the function in which the change lies
    "changed names": 1,  # a parameter or attribute that it names is in the changed lines
    "changed words": 1.25,  # rare words in common with the edits that make the change
    "idle words": -1,  # more of them with the function's other edits
    "other lines": -1,  # it is about related code, and has nothing in common with the edits
}
_CONCEIVABLE = 0.5  # below this score, an entry is not about the change
_CONVINCING = 4.5  # below this, the change more likely has no entry
_LEAD = 1.5  # over the best entry of another pull request
_RARE_WORD = 1  # what a word counts that no other entry has
_NEAREST = 3


def choose(
    candidates: Sequence[Candidate], weights: Mapping[str, float] = WEIGHTS
) -> tuple[Mention, Entry | None]:
    """Return whether the changelog mentions the change, and the entry if one stands out."""
    ranked = _ranked(candidates, weights)
    if not ranked:
        return "absent", None
    best, *rivals = ranked
    points = score(best, weights)
    stands_out = all(
        points - score(each, weights) >= _LEAD and not _fits_edits_better(each, best)
        for each in rivals
    )
    is_possible = best.scope != "remote" and "unmet" not in best.signs
    if is_possible and stands_out and points >= _CONVINCING:
        return "likely", best.entry
    return "unclear", None


def nearest(candidates: Sequence[Candidate]) -> list[Entry]:
    """Return the few entries that fit best."""
    return [each.entry for each in _ranked(candidates, WEIGHTS)[:_NEAREST]]


def score(candidate: Candidate, weights: Mapping[str, float] = WEIGHTS) -> float:
    signs = candidate.signs.items()
    return weights[candidate.scope or "remote"] + sum(
        weights[kind] * count for kind, count in signs
    )


def _ranked(candidates: Sequence[Candidate], weights: Mapping[str, float]) -> list[Candidate]:
    """Return the conceivable entries, the best first, and only one for each change."""
    kept: list[Candidate] = []
    for each in sorted(candidates, key=lambda candidate: -score(candidate, weights)):
        if score(each, weights) >= _CONCEIVABLE and all(_are_rivals(each, k) for k in kept):
            kept.append(each)
    return kept


def _fits_edits_better(rival: Candidate, best: Candidate) -> bool:
    """The edits were found by experiment, while what counts against the rival may be misread."""
    ahead = rival.signs.get("changed words", 0) - best.signs.get("changed words", 0)
    return ahead >= _RARE_WORD


def _are_rivals(first: Candidate, second: Candidate) -> bool:
    """Two entries may tell of one change, by its pull request or as a notice and its entry."""
    if first is second or set(first.entry.pull_requests) & set(second.entry.pull_requests):
        return False
    return first.entry not in second.stands_for and second.entry not in first.stands_for
