"""What one item of a release SPEC means among a list of releases."""

import bisect
import re

from packaging.version import InvalidVersion, Version

from harness.errors import UsageError
from harness.releases.release import Release

MAX_SPEC_LENGTH = 10_000
_FORMS = "Give a release (0.21.3), a series (0.22), a range of series (1.2..1.6), latest or all."


def split_spec(spec: str) -> list[str]:
    if len(spec) > MAX_SPEC_LENGTH:
        raise UsageError(f"The list of releases is over {MAX_SPEC_LENGTH} characters. {_FORMS}")
    joined = "..".join(part.strip() for part in spec.lower().split(".."))
    items = re.findall(r"[^,\s]+", joined)
    if not items:
        raise UsageError(f"No release was given. {_FORMS}")
    return items


def parse_version(text: str) -> Version:
    try:
        if len(text) > 100:
            raise InvalidVersion(text)
        return Version(text)
    except InvalidVersion:
        raise UsageError(f"{text[:100]!r} is not a release of scikit-learn. {_FORMS}") from None


def find_exact(text: str, releases: list[Release]) -> Release | None:
    """That very release, or else its last re-upload: 1.4.1 exists only as 1.4.1.post1."""
    number = parse_version(text)
    same = [release for release in releases if release.number == number]
    posts = [
        release
        for release in releases
        if release.number.is_postrelease and Version(release.number.base_version) == number
    ]
    return max(same or posts, default=None)


def find(text: str, releases: list[Release]) -> Release | None:
    """An exact release, or the newest patch of a series."""
    if not _is_series(text):
        return find_exact(text, releases)
    series = parse_version(text).release
    return max((r for r in finals(releases) if r.number.release[:2] == series), default=None)


def span(
    first: Release, last: Release, exact_start: bool, releases: list[Release]
) -> list[Release]:
    """The newest patch of each series from `first` to `last`, and an exact start itself."""
    inside = newest_patches([release for release in finals(releases) if first <= release <= last])
    return [*([first] if exact_start else []), *inside, last]


def is_exact(text: str) -> bool:
    return text != "latest" and not _is_series(text)


def finals(releases: list[Release]) -> list[Release]:
    return [release for release in releases if not release.number.is_prerelease]


def newest_patches(releases: list[Release]) -> list[Release]:
    return list({release.series: release for release in sorted(releases)}.values())


def unknown(text: str, releases: list[Release]) -> UsageError:
    known = finals(releases)
    place = bisect.bisect(known, parse_version(text), key=lambda release: release.number)
    nearest = ", ".join(release.version for release in known[max(place - 2, 0) : place + 2])
    return UsageError(
        f"scikit-learn has no release {text}. The nearest are {nearest}; "
        "`harness releases` lists them all."
    )


def _is_series(text: str) -> bool:
    return re.fullmatch(r"v?\d+\.\d+", text) is not None


def exact_spec(version: str) -> str:
    """The SPEC for that very release: "0.22" would name the series."""
    return version if is_exact(version) else f"{version}.0"
