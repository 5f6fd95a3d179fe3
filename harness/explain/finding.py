"""A cause, with what it takes to fix it and to check the fix."""

from dataclasses import dataclass, field

from packaging.version import Version

from harness.explain.edits import Edit
from harness.records import Cause, Place


@dataclass
class Finding:
    cause: Cause
    place: Place | None
    edits: list[Edit] = field(default_factory=list)
    calls: set[str] = field(default_factory=set)  # those whose old numbers the fix must give


def changelog_link(release: str) -> str:
    version = Version(release)
    major, minor = version.major, version.minor
    anchor = f"#version-{major}-{minor}-{version.micro}"
    return f"https://scikit-learn.org/stable/whats_new/v{major}.{minor}.html{anchor}"
