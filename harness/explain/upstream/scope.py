"""Whether an entry of the changelog is about the code in which a change lies."""

import re
from typing import Literal

from harness.explain.upstream.changelog import Entry
from harness.explain.upstream.clues import Clues
from harness.explain.upstream.words import stems
from harness.probe.capture.targets import METHODS

Scope = Literal[
    "own",  # it names what was called, or something on the way from there to the change
    "shared",  # it names a class that shares the code, what made the call, or the whole package
    "remote",  # it names code that ran, but does not lead to the change
]
_EVERYONES = re.compile(r"BaseEstimator|\w+Mixin")  # nearly every call runs these


def scope_of(entry: Entry, clues: Clues) -> Scope | None:
    """Return how directly the entry names the changed code, or None if it is about other code."""
    named = names_in(entry) - {clues.package}
    named = {name for name in named if not _EVERYONES.fullmatch(name)}
    # A class and its function, such as `KMeans` and `k_means`, are one thing to a changelog.
    is_called = _folded(clues.subject) in map(_folded, named) or clues.subject in entry.words
    if is_called or named & clues.callers:
        return "own"
    if named & clues.heirs & clues.ran or _spells_subject(entry, clues):
        return "own"
    if named & {clues.within, *clues.heirs} or _covers_package(entry, clues):
        return "shared"
    if named & clues.ran:
        return "remote" if clues.functions else "shared"
    return None


def is_listed_elsewhere(entry: Entry, clues: Clues) -> bool:
    """An entry under another package names the class only in passing."""
    return bool(entry.module) and entry.module not in _packages(clues)


def names_in(entry: Entry) -> set[str]:
    """Return the classes and functions that the entry links to, or spells as code."""
    linked = {part for target in entry.references for part in target.split(".")[-2:]}
    named = linked | set(filter(is_code, entry.words))
    return {name for name in named - set(METHODS) if name and not name.startswith("__")}


def is_code(word: str) -> bool:
    return "_" in word or any(letter.isupper() for letter in word[1:])


def _spells_subject(entry: Entry, clues: Clues) -> bool:
    """As in "decision trees" or `DecisionTree*`, for `DecisionTreeRegressor`."""
    if any(clues.subject.startswith(start) for start in re.findall(r"([A-Z]\w+)\*", entry.source)):
        return True
    words = re.findall(r"[A-Z][a-z]+", clues.subject)[:2]
    is_general = entry.module == clues.package and not entry.references
    return is_general and len(words) == 2 and " ".join(words).lower() in entry.prose.lower()


def _covers_package(entry: Entry, clues: Clues) -> bool:
    packages = _packages(clues)
    if not entry.references:
        # Under "Changed models", an entry has no package but in its words.
        homes = stems(" ".join(name.partition(":")[0] for name in clues.functions) or clues.package)
        is_told = entry.changes_models and not entry.module and bool(homes & stems(entry.text))
        return entry.module in packages or is_told
    modules = {target.removeprefix("sklearn.") for target in entry.references}
    # As in "all tree-based models, such as ...".
    families = re.findall(r"\b(\w+)[- ]based\b", entry.text.lower())
    return bool(packages & {*modules, *families})


def _packages(clues: Clues) -> set[str]:
    return {clues.package, *(name.split(":")[0].split(".")[1] for name in clues.functions)}


def _folded(name: str) -> str:
    return name.replace("_", "").lower()
