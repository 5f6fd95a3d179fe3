"""A cause, with what it takes to fix it and to check the fix."""

from dataclasses import dataclass, field

from harness.explain.edits import Edit
from harness.records import Cause, Place


@dataclass
class Finding:
    cause: Cause
    place: Place | None
    edits: list[Edit] = field(default_factory=list)
    calls: set[str] = field(default_factory=set)  # those whose old numbers the fix must give


def changelog_link(release: str) -> str:
    major, minor, patch = [*release.partition("rc")[0].split("."), "0"][:3]
    anchor = f"#version-{major}-{minor}-{patch}" if patch.isdigit() else ""
    return f"https://scikit-learn.org/stable/whats_new/v{major}.{minor}.html{anchor}"
