"""What scikit-learn did, and how that compares with reseeding, in words."""

import math

from harness.records import key_of
from harness.records.upstream import FEWEST_SEEDS, NearEntry, Reseeding, SeededValue, Upstream
from harness.text import listing, one_line

_PULL_REQUESTS = "https://github.com/scikit-learn/scikit-learn/pull/"


def upstream_lines(upstream: Upstream | None, reseeding: Reseeding | None) -> list[tuple[str, str]]:
    """Return labels with their plain text, to be shown under the cause."""
    lines = []
    if upstream is not None:
        lines += [("Function", _function(upstream)), ("Changelog", _entry(upstream))]
        lines += [("Candidate", _candidate(each)) for each in upstream.nearest]
    lines += [("Seeds", sentence) for sentence in reseeding_sentences(reseeding)]
    return [(label, text) for label, text in lines if text]


def pull_request_links(upstream: Upstream | None) -> list[tuple[str, str]]:
    """Return the name and the address of each pull request that is likely, or a candidate."""
    if upstream is None:
        return []
    named = [("Pull request", number) for number in upstream.pull_requests]
    named += [("Candidate", number) for each in upstream.nearest for number in each.pull_requests]
    return [(f"{kind} {number}", f"{_PULL_REQUESTS}{number}") for kind, number in named]


def _function(upstream: Upstream) -> str:
    if not upstream.function:
        return ""
    names = listing([upstream.function, *upstream.together_with])
    if upstream.evidence == "compiled call":
        return f"{names} is the first compiled call to give other output for the same inputs."
    callees = ", and of all that it calls," if upstream.evidence == "old code and callees" else ""
    return f"The old code of {names}{callees} gives this call its old result on the new release."


def _entry(upstream: Upstream) -> str:
    if upstream.mention == "likely":
        kind = "a fix" if upstream.is_fix else "not called a fix"
        entry = one_line(upstream.changelog, 600)
        return f'Likely {_which(upstream.pull_requests)}, {kind}: "{entry}"'
    if upstream.mention is None:
        return ""
    sentence = {
        "absent": "The release's changelog does not mention this change.",
        "unclear": "No single entry can be tied to this change.",
    }[upstream.mention]
    has_script = " The report has a script that shows it on made-up data."
    return sentence + (has_script if upstream.script else "")


def _candidate(entry: NearEntry) -> str:
    return f'Maybe {_which(entry.pull_requests)}: "{one_line(entry.changelog, 240)}"'


def _which(numbers: list[int]) -> str:
    if not numbers:
        return "this entry"
    return f"pull request{'s' * (len(numbers) > 1)} {listing([str(each) for each in numbers])}"


def reseeding_sentences(reseeding: Reseeding | None) -> list[str]:
    """Return a sentence for each value that was measured, or one that says why none was."""
    if reseeding is None:
        return []
    if reseeding.values:
        return [_seeded(value, reseeding.seeds) for value in reseeding.values]
    if reseeding.seeds:
        return ["The numbers under other seeds are withheld. `--include-data` shows them."]
    if reseeding.reason:
        return [f"This call is random, but seeds could not be compared. {reseeding.reason}"]
    return [
        "This call is random. `--seeds 10` tells whether the change is more than reseeding does, "
        "in 20 more runs."
    ]


def _seeded(value: SeededValue, seeds: int) -> str:
    noise = max(value.old.deviation, value.new.deviation)
    digits = max(0, 1 - math.floor(math.log10(noise))) if noise else 3

    def number(amount: float, sign: str = "") -> str:
        return f"{amount:{sign}.{digits}f}" if digits <= 8 else f"{amount:{sign}.{digits - 6}g}"

    old, new = (f"{number(s.mean)} ± {number(s.deviation)}" for s in (value.old, value.new))
    name = value.name if key_of(value.name).part else key_of(value.name).maker
    if value.measure == "score":
        seen = f"{name} {number(value.observed[0])} to {number(value.observed[1])}"
    else:
        seen = f"{name} lies {number(value.observed[1])} from the old result"
    low, high = (number(end, "+") for end in value.interval)
    return (
        f"{seen}; over {seeds} seeds it is {old} before and {new} after: "
        f"{_conclusion(value, seeds)} (the mean moves by {low} to {high})."
    )


def _conclusion(value: SeededValue, seeds: int) -> str:
    if value.conclusion == "noise":
        return "no more than reseeding does"
    if value.conclusion == "unclear":
        is_few = seeds < FEWEST_SEEDS
        return "too few seeds to tell" if is_few else "not clear, more seeds may tell"
    is_lower = value.new.mean < value.old.mean
    words = ("lower", "higher") if value.measure == "score" else ("closer", "further")
    count = value.lower if is_lower else value.higher
    how_often = "every seed" if count == seeds else f"{count} of them"
    return f"a real shift, {words[0] if is_lower else words[1]} on {how_often}"
