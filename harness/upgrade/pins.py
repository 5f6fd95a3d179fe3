"""The versions that the code was seen to run with, as a file and in the project's own files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from packaging.version import Version

from harness.environments import Environment, Needs
from harness.errors import UnavailableError, UsageError, WorkError
from harness.project import Pins
from harness.project.needs.known import BACKPORTS
from harness.project.pins.installed import oldest_python_for
from harness.project.pins.moving import MovedPins, moved_pins
from harness.report.folder import replace_file
from harness.stacks import Stack
from harness.study.session import Session
from harness.text import listing
from harness.timeline import Timeline

FILE = "target-requirements.txt"
_MARK = "# Written by sklearn-harness"


@dataclass
class Tested:
    """Only runs that finished count, so every package here imports."""

    python: str
    versions: dict[str, str]
    oldest_python: str | None
    remarks: list[str] = field(default_factory=list)


def tested_on(session: Session, target: Stack, timelines: Sequence[Timeline]) -> Tested | None:
    """Return None if nothing finished on the target."""
    outcomes = [each.outcomes[target] for each in timelines if each.run(target).status == "ok"]
    environments: list[Environment] = list(
        dict.fromkeys(map(session.runner.environment_of, outcomes))
    )
    if not environments:
        return None
    own = {name for each in timelines for name in each.scenario.options.get("distributions", ())}
    found: dict[str, set[str]] = {"Python": {each.minor for each in environments}}
    for environment in environments:
        for name in environment.packages.keys() - own:
            found.setdefault(name, set()).add(environment.packages[name])
    newest = max(environments, key=lambda each: Version(each.python))
    versions = {name: max(found[name], key=Version) for name in sorted(found) if name != "Python"}
    tested = Tested(newest.python, versions, oldest_python_for(newest.executable.parents[1]))
    if mixed := sorted(name for name in found if len(found[name]) > 1):
        tested.remarks.append(
            f"The scenarios ran with different versions of {listing(mixed)}, and the pins have the "
            "newest. Run `harness check` once they are moved."
        )
    return tested


def write_requirements(out: Path, tested: Tested) -> Path | None:
    """Return the file, unless one of the user's has its name."""
    file = out / FILE
    if file.exists() and not file.read_bytes().startswith(_MARK.encode()):
        return None
    lines = [f"{_MARK}: the target's pins, on Python {tested.python}."]
    lines += [f"{name}=={version}" for name, version in tested.versions.items()]
    replace_file(file, "\n".join([*lines, ""]).encode())
    return file


def add_unused(session: Session, target: Stack, pins: Pins, tested: Tested) -> None:
    """A pin that no run needed may still have to move, or the project would not install."""
    if pins.file is None or "lock" in pins.file.name:  # a lock's own tool sees to that
        return
    unused = pins.exact.keys() - tested.versions.keys() - set(pins.loose)
    if gone := sorted(pins.declared.keys() & BACKPORTS.keys() - tested.versions.keys()):
        tested.remarks.append(f"Take {listing(gone)} out of {pins.file.name}: Python has it now.")
    if not (names := sorted(unused - BACKPORTS.keys())):
        return
    needs = Needs(
        requirements=tuple(names),
        pins=tuple(f"{name}=={version}" for name, version in tested.versions.items()),
        python=tested.python,
        kept=tuple(f"{name}=={pins.exact[name]}" for name in names),
    )
    try:
        fitting = session.runner.environments.resolve(target.release, needs)
    except (UnavailableError, UsageError, WorkError):
        tested.remarks.append(
            f"No run needed {listing(names, 6)}, and not all of them install beside the new pins. "
            "Move them, or take them out."
        )
        return
    moved = {n: fitting[n] for n in names if Version(fitting.get(n, "0")) > Version(pins.exact[n])}
    if moved:
        tested.versions |= moved
        tested.remarks.append(
            f"No run needed {listing(list(moved), 6)}, which must move to install."
        )


def in_project(root: Path, pins: Pins, scripts: Sequence[Path], tested: Tested) -> MovedPins:
    """Return the new contents of the project's dependency files."""
    return moved_pins(
        root,
        tested.versions,
        tested.python,
        scripts=scripts,
        chosen=pins.file,
        oldest_python=tested.oldest_python,
    )
