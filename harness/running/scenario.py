"""What the runner takes and returns."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from harness.environments import Needs
from harness.project import Pins
from harness.records import Run
from harness.running.preload import Preload


@dataclass(frozen=True)
class Scenario:
    """Anything that can be run on a release: a script, a notebook, a test, a saved model."""

    name: str
    root: Path  # the project; each run sees a scratch view of it
    path: str  # the main file, relative to `root`, with forward slashes
    title: str = ""
    command: tuple[str, ...] = ()  # reproduces it, given `-r RELEASE` as well
    notes: tuple[str, ...] = ()  # for the report
    gaps: tuple[str, ...] = ()  # parts of it that no run carries out, each to follow its name
    entry: str = "script"  # the module of `probe.entries` that runs it
    options: Mapping[str, Any] = field(default_factory=dict)  # for that entry, as JSON
    # For the "script" entry, each in place of running `path` as a script.
    module: str = ""  # as `python -m` would
    shell: str = ""  # a shell line; `path` is then its first Python file, if it names any
    model: str = ""  # for the entries that load a saved model, its path in the project
    before: tuple["Scenario", ...] = ()  # these run first in the same view: it reads their files
    beside: tuple["Scenario", ...] = field(default=(), compare=False, repr=False)  # named with it
    files: tuple[str, ...] = ()  # more of its code: programs that it starts, a Makefile
    folder: str = "."  # the working directory, relative to `root`
    arguments: tuple[str, ...] = ()
    search_paths: tuple[str, ...] = ()
    needs: Needs = field(default_factory=Needs)
    needs_on: Mapping[str, Needs] = field(default_factory=dict)  # a release with its own pins
    imports: frozenset[str] = frozenset()  # the top-level modules that its code takes from outside
    is_found: bool = False  # the user did not name it, so it may be no program that works
    pins: Pins | None = None  # what the project declares, for an import that the scan missed
    preload: Preload = field(default_factory=Preload)
    # Text that replaces or adds files in the view: patched or generated code.
    edits: Mapping[str, str] = field(default_factory=dict)
    absent: tuple[str, ...] = ()  # files that are taken out of the view
    copies: Mapping[str, Path] = field(default_factory=dict)  # files put into it from elsewhere
    # For each edited "file:cell", the line that each of its lines was before the edit.
    original_lines: Mapping[str, list[int]] = field(default_factory=dict)
    skip_on: Mapping[str, str] = field(default_factory=dict)  # release: why it does not apply
    heartbeat: Path | None = None  # the time limit starts anew whenever this file grows
    # Returns a shorter time limit, which may only become known while the run goes on.
    shorter_limit: Callable[[], float] = field(default=lambda: math.inf, compare=False, repr=False)
    # Changes whenever any input does. Without it a stored result is never reused.
    reuse_key: str | None = None

    def after(self, before: tuple["Scenario", ...]) -> "Scenario":
        """Return it as run after these, with the packages and import paths that they all need."""
        if not before:
            return replace(self, before=())
        every = (*before, self)
        requirements = sorted({text for each in every for text in each.needs.requirements})
        return replace(
            self,
            before=before,
            search_paths=tuple(dict.fromkeys(p for each in every[::-1] for p in each.search_paths)),
            needs=replace(self.needs, requirements=tuple(requirements)),
        )

    @property
    def is_suite(self) -> bool:
        """Whether pytest runs it: a whole suite, or one test."""
        return self.entry.startswith("suite")

    @property
    def identity(self) -> str:
        """What an acceptance knows it by."""
        if self.is_suite:
            return self.name
        return self.model or self.shell or self.path


@dataclass(frozen=True)
class Outcome:
    run: Run
    seconds: float = 0.0
    exported: Mapping[str, Any] = field(default_factory=dict)
    result: Any = None  # what the entry returned
    environment_key: str = ""
    is_after_repair: bool = False
    # The environment could not be built. That is the harness's failure, not the platform's.
    trouble: str = ""
