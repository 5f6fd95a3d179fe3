"""What an entry of the changelog is about. Most are about something other than numbers."""

import re
from typing import Literal

from harness.explain.upstream.changelog import Entry

Topic = Literal[
    "results",  # as far as its words tell, it may move numbers
    "no results",  # errors, warnings, deprecations, displays, copies
    "addition",  # a new feature, or more speed
]

_NEVER_RESULTS = re.compile(r"segfault|segmentation f|FutureWarning|^Deprecate", re.IGNORECASE)
_RESULTS = re.compile(
    r"\bdiffer|\b(?:incorrect|wrong)(?!\w* (?:rais|\w*error|warn))|inconsisten|consistently"
    r"|deterministic|\bprecis|(?<!not )\bchanges? the\b|numerical|\bresults\b|\bconverge(?!nceWarn)"
    r"|\bstab(?:le|ility)|reproducib|\binto account|(?:over|under)flow(?!Error)|\brounding"
    r"|floating[- ]point",
    re.IGNORECASE,
)
# Both releases completed the call, so it is not one that failed before.
_NO_RESULTS = re.compile(
    # "Error" alone may be a numerical one, or a score.
    r"\brais(?:e|ing)|\bthr[oe]w|\b(?:an|\w+er|division|not|could|will) error|\berrored|\breject"
    r"|\berror (?:message|when|if|occurs)|(?-i:\wError)\b|\bexception|warn|\bfail|\bcrash"
    r"|deprecat|\bverbos|\bpickl|read-?only|\bvalidates?\b|\bpublic\b|infinite loop|dead-?lock"
    r"|\bin[- ]place\b|\b(?:not|longer) modif|thread[- ]safe|single[- ]threaded|\bHTML\b|\btags?\b"
    r"|metadata|feature[_ ]names|set_output|performance (?:issue|regression)",
    re.IGNORECASE,
)
# These are said of numbers and of errors alike.
_MENDED = re.compile(r"\bcorrect|\bproperly|\bignor|\baffect|\bwill change", re.IGNORECASE)
_ADDITION = re.compile(
    r"\bmemory\b|\bfaster\b|\bspeed|\b(?:accepts?|supports?(?! vec)|exposes?)\b|^Add|^Allow"
    r"|\bnew (?:param|argum|solver|option|attrib|method)",
    re.IGNORECASE,
)
_ADDING_TAGS = {"API", "Feature", "MajorFeature", "Efficiency"}


def topic_of(entry: Entry) -> Topic:
    """The first sentence says what the entry is about, unless a later one owns up to results."""
    if entry.changes_models:
        return "results"
    is_deprecation = "API" in entry.tags and "deprecated" in entry.opening.words
    if is_deprecation or _NEVER_RESULTS.search(entry.prose):
        return "no results"
    if _RESULTS.search(entry.prose):
        return "results"
    if _NO_RESULTS.search(entry.opening.prose):
        return "no results"
    if _MENDED.search(entry.prose):
        return "results"
    is_addition = entry.tags & _ADDING_TAGS or _ADDITION.search(entry.opening.prose)
    return "addition" if is_addition and not (entry.is_fix or "bug" in entry.words) else "results"
