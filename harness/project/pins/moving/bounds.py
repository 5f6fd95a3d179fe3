"""Moving one version specifier so that it allows a version, in the style that it is written in."""

import re
from typing import Literal

from packaging.specifiers import SpecifierSet
from packaging.version import Version

# The tools differ in what `=1.3` means, and in whether a specifier may be empty.
Dialect = Literal["pip", "table", "conda"]

_CLAUSE = re.compile(
    r"(?P<operator>===|[=!<>~]=|[<>=^~]|)\s*v?"
    r"(?P<release>\d+(?:\.\d+)*)(?P<suffix>\.?\*|(?:[.+_-]?[A-Za-z0-9]+)*)"
)
_EXACT = ("", "=", "==", "===")


def moved(specifier: str, tested: Version, dialect: Dialect) -> str:
    """Return the specifier with each clause that excludes `tested` moved, and no other."""
    if _allows(specifier, [tested], dialect):
        return specifier
    return _with_last_choice_moved(specifier, tested, dialect, whole=True)


def moved_python(specifier: str, tested: Version, dialect: Dialect) -> str:
    """Python is pinned by its minor version, so another patch level is no reason to move."""
    if allows_python(specifier, tested, dialect):
        return specifier
    return _with_last_choice_moved(specifier, tested, dialect, whole=False)


def allows_python(specifier: str, tested: Version, dialect: Dialect) -> bool:
    minor = f"{tested.major}.{tested.minor}"
    named = re.findall(rf"{re.escape(minor)}\.\d+", specifier)
    patches = [tested, *map(Version, [f"{minor}.0", f"{minor}.99", *named])]
    return _allows(specifier, patches, dialect)


def with_floor(specifier: str, oldest: Version) -> str:
    """Return a range of Pythons that begins no lower than `oldest`."""

    def raised(clause: re.Match[str]) -> str:
        is_floor = clause["operator"] in (">", ">=", "^", "~=")
        if not is_floor or Version(clause["release"]) >= oldest:
            return clause[0]
        return _rewritten(clause, str(oldest), ">=" if clause["operator"] == ">" else None)

    return _CLAUSE.sub(raised, specifier)


def exclude_each_other(first: str, second: str, dialect: Dialect) -> bool:
    """Say whether each names versions that the other rules out, as `==1.2` and `~=1.3.0` do."""
    named = [Version(clause["release"]) for clause in _CLAUSE.finditer(f"{first},{second}")]
    near = [Version(f"{version}{more}") for version in named for more in ("", ".0.1")]
    both = (v for v in [Version("0"), *near] if _allows(first, [v], dialect))
    return bool(named) and not _allows(second, list(both), dialect)


def _allows(specifier: str, versions: list[Version], dialect: Dialect) -> bool:
    return any(
        all(_holds(clause, version, dialect) for clause in _CLAUSE.finditer(choice))
        for choice in re.split(r"\|+", specifier)
        for version in versions
    )


def _holds(clause: re.Match[str], version: Version, dialect: Dialect) -> bool:
    operator, release, suffix = clause.group("operator", "release", "suffix")
    parts = [int(part) for part in release.split(".")]
    if operator in ("^", "~"):
        fixed = _first_nonzero(parts) + 1 if operator == "^" else min(len(parts), 2)
        text = f">={release},=={_joined(parts[:fixed])}.*"
    elif operator in _EXACT and _is_series(clause, dialect):
        text = f"=={release}.*"
    elif operator in _EXACT:
        # A local label, such as `+cpu`, names a build of the same version.
        text = f"=={release}{suffix.partition('+')[0]}"
    elif "*" in suffix:
        text = f"!={release}.*" if operator == "!=" else f"{operator}{release}"
    else:
        text = f"{operator}{release}{suffix}"
    try:
        return SpecifierSet(text).contains(version.public, prereleases=True)
    except ValueError:  # What cannot be understood is left as it is.
        return True


def _with_last_choice_moved(specifier: str, tested: Version, dialect: Dialect, whole: bool) -> str:
    """Of `1.2|1.3`, the last is the newest. `whole` writes an exact pin with all its numbers."""
    others, bar, choice = specifier.rpartition("|")

    def move(clause: re.Match[str]) -> str:
        if _holds(clause, tested, dialect):
            return clause[0]
        return _moved_clause(clause, tested, dialect, whole)

    clauses = [_CLAUSE.sub(move, clause) for clause in choice.split(",")]
    kept = ",".join(filter(str.strip, clauses))
    if not clauses[0].strip():
        kept = kept.lstrip()
    return others + bar + (kept or ("*" if dialect == "table" else ""))


def _moved_clause(clause: re.Match[str], tested: Version, dialect: Dialect, whole: bool) -> str:
    operator, release, suffix = clause.group("operator", "release", "suffix")
    old = [int(part) for part in release.split(".")]
    as_long = [*tested.release, *[0] * len(old)][: len(old)]
    if operator == "!=":
        return ""
    if operator == "<":
        # In `<2.0.0` the zeros only fill up: the bound is on the major version.
        last = max((index for index, part in enumerate(old) if part), default=0)
        bound = [*as_long[:last], as_long[last] + 1, *[0] * (len(old) - last - 1)]
        return _rewritten(clause, _joined(bound) + ("" if "*" in suffix else suffix))
    if operator in ("<=", ">", ">="):
        return _rewritten(clause, tested.public, ">=" if operator == ">" else None)
    if operator not in _EXACT:
        return _rewritten(clause, tested.public if tested.is_prerelease else _joined(as_long))
    if "*" in suffix:
        return _rewritten(clause, _joined(as_long) + suffix)
    if not whole or (_is_series(clause, dialect) and len(old) < 3):
        return _rewritten(clause, _joined(as_long))
    _, plus, label = suffix.partition("+")
    return _rewritten(clause, tested.public + (plus and f"+{tested.local or label}"))


def _rewritten(clause: re.Match[str], version: str, operator: str | None = None) -> str:
    gap = clause.string[clause.end("operator") : clause.start("release")]
    return f"{operator or clause['operator']}{gap}{version}"


def _is_series(clause: re.Match[str], dialect: Dialect) -> bool:
    return "*" in clause["suffix"] or (dialect == "conda" and clause["operator"] == "=")


def _first_nonzero(parts: list[int]) -> int:
    return next((index for index, part in enumerate(parts) if part), len(parts) - 1)


def _joined(parts: list[int]) -> str:
    return ".".join(map(str, parts))
