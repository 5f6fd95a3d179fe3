"""What will break next, read from the deprecation warnings of each release."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from harness.report.analysis.history import History, version
from harness.text import gist, listing, one_line, span

_RELEASE = r"(?:scikit-learn |sklearn )?(?:version |release )?v?(\d+\.\d+(?:\.\d+)?)"
_GAP = r"(?:[^.]|\.(?=\S)){0,120}?"  # stays within the sentence
# Tried in turn. A version such as "NumPy 2.0" matches none, so it is never taken for a release.
_DUE = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:be removed|removal|be dropped){_GAP}\b(?:in|from) {_RELEASE}",
        rf"\bwill\b(?! be deprecated){_GAP}\b(?:in|from version|starting(?: from)?) {_RELEASE}",
        rf"\b(?:from|in|starting(?: from)?) {_RELEASE},? (?:[^.\s]+ ){{0,8}}will\b",
    )
]


@lru_cache(maxsize=4096)
def due_release(message: str) -> str | None:
    """The release in which a warning says that its subject is removed or changes."""
    text = one_line(message, 2000)
    for pattern in _DUE:
        if found := pattern.search(text):
            return found[1]
    return None


@dataclass
class Deprecation:
    message: str
    due: str | None
    pending: bool = False  # the newest release that ran the scenario still warns
    releases: set[str] = field(default_factory=set)
    places: dict[str, None] = field(default_factory=dict)  # an ordered set

    @property
    def warned(self) -> str:
        return span(sorted(self.releases, key=version))

    @property
    def where(self) -> str:
        return listing(list(self.places), 3)

    @property
    def when(self) -> str:
        return self.due or "not stated"


def timeline(histories: list[History]) -> list[Deprecation]:
    """Those still to come first, each part in the order in which they fall due."""
    found: dict[tuple[str, str | None], Deprecation] = {}
    for history in histories:
        ran = [run for run in history.runs.values() if run.ran]
        # What a later release no longer has at all has already broken.
        is_gone = [run.status for run in history.runs.values()][-1:] == ["skipped"]
        for run in ran:
            for warning in run.warnings:
                if not warning.deprecation:
                    continue
                key = gist(warning.message), due_release(warning.message)
                if key not in found:
                    found[key] = Deprecation(one_line(warning.message), key[1])
                entry = found[key]
                entry.releases.add(run.release)
                entry.places[str(warning.place or history.scenario.name)] = None
                entry.pending |= run is ran[-1] and not is_gone
    return sorted(found.values(), key=lambda d: (not d.pending, not d.due, version(d.due or "0")))
