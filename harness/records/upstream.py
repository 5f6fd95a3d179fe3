"""What scikit-learn did to cause a change, and how the change compares with reseeding."""

from typing import Literal

from msgspec import Struct

FEWEST_SEEDS = 6  # with fewer, even a difference under every seed could be chance

# How `Upstream.function` was found.
Evidence = Literal[
    "old code",  # the new release gave the old result with the old code of this function
    "old code and callees",  # the same, but all that the function calls was old too
    "compiled call",  # the first compiled call whose inputs agree and whose outputs differ
]
Mention = Literal[
    "likely",  # one entry alone names the code, and is a fix or a changed model
    "unclear",  # other or several entries name the code
    "absent",  # no entry names it
]
Conclusion = Literal[
    "shift",  # the releases differ by more than chance explains
    "noise",  # the whole interval lies within what another seed does
    "unclear",
]


class NearEntry(Struct):
    """An entry of the changelog that names the changed code, and may be about something else."""

    pull_requests: list[int]
    changelog: str


class Upstream(Struct, omit_defaults=True):
    """Each part is there only where it is known."""

    pull_requests: list[int] = []
    changelog: str = ""  # the likely entry, as plain text; no experiment can prove it
    is_fix: bool | None = None  # whether the entry calls itself a fix
    mention: Mention | None = None  # None if the changelog could not be read
    function: str = ""  # "StratifiedKFold._make_test_folds"
    module: str = ""  # where the function is defined
    evidence: Evidence | None = None
    together_with: list[str] = []  # further functions whose old code was needed
    script: str = ""  # shows the change on made-up data
    nearest: list[NearEntry] = []  # where the mention is "unclear", the closest first


class Spread(Struct):
    mean: float
    deviation: float  # the sample's standard deviation


class SeededValue(Struct, kw_only=True):
    """One result on both releases, under each of the seeds."""

    name: str
    # A score is measured itself. Anything else is measured by its distance from the old result:
    # the share of labels that differ, or the largest shift over the value's scale.
    measure: Literal["score", "distance"]
    observed: tuple[float, float]  # old and new, with the script's own seed
    old: Spread
    new: Spread
    interval: tuple[float, float]  # for the mean of new minus old
    p_value: float
    lower: int  # seeds under which the new release gives less
    higher: int
    conclusion: Conclusion


class Reseeding(Struct, omit_defaults=True):
    """The diverging call is random. This never has a part in the verdict."""

    seeds: int  # 0 if nothing was measured
    values: list[SeededValue] = []
    reason: str = ""  # why measuring failed; empty if it was left for `--seeds`
