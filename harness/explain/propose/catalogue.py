"""Recipes: idioms that no message spells out, as data. They only propose."""

import functools
import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from packaging.version import Version

from harness.explain.api import mentions
from harness.explain.editing.names import names_a_library
from harness.explain.editing.patterns import Pattern
from harness.records.causes import CauseKind

OFF_SWITCH = "HARNESS_NO_RECIPES"

_FOLDER = Path(__file__).with_name("cookbook")


class Recipe(msgspec.Struct, forbid_unknown_fields=True, dict=True):
    """`cookbook/README.md` describes the fields."""

    find: str
    put: list[str]
    example: list[str]
    package: str
    helpers: dict[str, str]  # those of its file, by name
    where: dict[str, str] = {}
    optional: dict[str, str] = {}
    positional: str = ""
    after: str = ""
    requires: str = ""
    error: str = ""
    silent: str = ""
    changed_in: str = ""
    anywhere: bool = False
    local: bool = False
    together: str = ""
    each: bool = False
    last_resort: bool = False
    guess: bool = False
    translates: bool = False
    kind: CauseKind = "api"
    subject: str = ""
    says: str = ""
    caveat: str = ""
    edges: list[str] = []

    @functools.cached_property
    def patterns(self) -> list[Pattern]:
        rules = self.where, self.optional, self.positional.split(), self.after
        return [Pattern(self.find, put, *rules, bool(self.silent)) for put in self.put]

    @property
    def may_fit_anything(self) -> bool:
        """Whether it names neither a library nor a class, as `_x.stack()` fits NumPy's too."""
        return not (names_a_library(self.find) or "_f" in self.where)

    @functools.cached_property
    def adds_class(self) -> bool:
        return any(self.helper(pattern).startswith("class ") for pattern in self.patterns)

    def names(self, word: str) -> bool:
        """Say whether the pattern spells out that word."""
        return bool(word) and mentions(" ".join([self.find, *self.where.values()]), word)

    def is_for_error(self, told: str, name: str) -> bool:
        """`told` is the error's type and message, and `name` what it is about, if anything."""
        if self.error:
            return re.search(self.error, told, re.DOTALL) is not None
        return not self.silent and self.names(name)

    def is_for_result(self, maker: str) -> bool:
        return bool(self.silent) and re.search(self.silent, maker) is not None

    def may_concern(self, version: str | None) -> bool:
        """Say whether a baseline with this version of the package may have the old behaviour."""
        return not (self.changed_in and version) or Version(version) < Version(self.changed_in)

    def helper(self, pattern: Pattern) -> str:
        """Return the definitions that one of its patterns needs, the one that it names first."""
        needed = [text for name, text in self.helpers.items() if mentions(pattern.put, name)]
        for user in needed:
            needed += [t for n, t in self.helpers.items() if mentions(user, n) and t not in needed]
        return "\n\n".join(needed)


class Conversion(msgspec.Struct, forbid_unknown_fields=True):
    to: str
    values: dict[str, Any]


class Cookbook(msgspec.Struct, forbid_unknown_fields=True):
    recipe: list[Recipe] = []
    homes: dict[str, str] = {}  # dotted names, old to new
    keywords: dict[str, list[str]] = {}  # a parameter's or an attribute's later names
    values: dict[str, list[Any]] = {}  # a word's later spellings
    conversions: dict[str, Conversion] = {}


def load_catalogue() -> Cookbook:
    return Cookbook() if os.environ.get(OFF_SWITCH) else _everything()


@functools.cache
def _everything() -> Cookbook:
    whole = Cookbook()
    for path in sorted(_FOLDER.rglob("*.toml")):
        tables = tomllib.loads(path.read_text(encoding="utf-8"))
        package = path.relative_to(_FOLDER).parts[0].removesuffix(".toml")
        shared = {"package": package, "helpers": tables.pop("helpers", {})}
        entries = tables.get("recipe", [])
        tables["recipe"] = [each for entry in entries for each in _spellings(shared | entry)]
        part = msgspec.convert(tables, Cookbook)
        whole.recipe += part.recipe
        whole.homes |= part.homes
        whole.conversions |= part.conversions
        for name, others in part.keywords.items():
            whole.keywords.setdefault(name, []).extend(others)
        for word, spellings in part.values.items():
            whole.values.setdefault(word, []).extend(spellings)
    return whole


def _spellings(entry: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield a recipe for each `find` of an entry, with each of its `words` in place of WORD."""
    finds, puts, examples = (_listed(entry[name]) for name in ("find", "put", "example"))
    for word in entry.pop("words", [""]):
        for find in finds:
            filled = [put.replace("WORD", word) for put in puts]
            yield entry | {"find": find.replace("WORD", word), "put": filled, "example": examples}


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value
