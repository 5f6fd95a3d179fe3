"""Whether an entry of the changelog speaks of what a change was seen to need."""

import re

from harness.explain.upstream.changelog import Entry
from harness.explain.upstream.clues import Clues
from harness.explain.upstream.phrases import traits_in
from harness.explain.upstream.words import stems


def misses_needs(entry: Entry, clues: Clues) -> bool:
    """Whether the change goes with some setting or kind of input, and the entry names none."""
    needed = [name for name, is_needed in clues.needs.items() if is_needed]
    has_switch = any(_is_switch(name, clues) for name in needed)
    return has_switch and not any(_speaks_of(entry, name, clues) for name in needed)


def _is_switch(name: str, clues: Clues) -> bool:
    """A number or an inner model may only bring a change to light, and no entry would name it."""
    is_trait = name in (clues.traits or ())
    return is_trait or clues.is_option(name) or isinstance(clues.given.get(name), bool)


def _speaks_of(entry: Entry, name: str, clues: Clues) -> bool:
    words = re.findall(r"[\w+]+", entry.prose.lower().replace("-", ""))
    if name not in clues.given:
        return name in traits_in(entry.text) or (name == "missing" and "nan" in words)
    # Of an option, the entry has to name the value: "solver" alone may mean any other.
    if clues.is_option(name):
        value = clues.given[name].lower().replace("-", "")
        return value in words or (name in entry.quoted and "=" not in entry.text)
    if name in entry.words or name in traits_in(entry.text):
        return True
    # As in "when warm started", for `warm_start`.
    return bool(stems(name)) and stems(name) <= stems(entry.prose)
