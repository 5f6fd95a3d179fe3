"""What the commands that run things have in common."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from harness.project import Project
from harness.project.days import LATEST, named_day

DEFAULT_TIMEOUT = 1800.0


@dataclass(frozen=True)
class Options:
    """None takes the value from `[tool.harness]`, or else the default."""

    releases: str | None = None
    out: Path | None = None
    json_file: Path | None = None
    fresh: bool = False
    explain: bool = True
    jobs: int | None = None
    timeout: float | None = None
    extra: tuple[str, ...] = ()  # `--with`
    pins_file: Path | None = None  # `--from`
    target_file: Path | None = None  # `--to`
    from_day: str | None = None  # `--from`, where it names a day
    to_day: str | None = None  # `--to`, where it names a day or "latest"
    release_day: bool = False  # later releases get their day's packages, not the project's pins
    modules: tuple[str, ...] = ()  # `-m`, in place of paths or beside them
    commands: tuple[str, ...] = ()  # `--command`, likewise
    arguments: tuple[str, ...] = ()  # for the scripts
    seeds: int | None = None  # measure a random change against this many seeds; 0 never does
    compact: bool = False  # a large matrix.json is written in format 2
    only: str | None = None  # the name of the one scenario to run
    patch_file: Path | None = None
    exact: bool = False  # the patch may add code or data that serves only to restore numbers
    pytest: bool = False  # the paths are tests
    bundled: bool = False  # with nothing named or set, run the bundled scenarios
    saved_models: bool = False
    shard: tuple[int, int] | None = None  # which, counted from 1, and of how many
    quiet: bool = False
    allow_writes: bool = False
    allow_network: bool = False
    include_data: bool = False

    def within(self, project: Project) -> "Options":
        settings, root = project.settings, project.root
        from_day = self.from_day or named_day(self.pins_file or settings.from_)
        pins_file = self.pins_file or (root / settings.from_ if settings.from_ else None)
        is_latest = str(self.target_file) == LATEST
        to_day = self.to_day or (LATEST if is_latest else named_day(self.target_file))
        return replace(
            self,
            releases=settings.releases if self.releases is None else self.releases,
            out=self.out or (root / settings.out if settings.out else None),
            explain=self.explain and settings.explain,
            jobs=self.jobs or settings.jobs,
            timeout=self.timeout or settings.timeout,
            seeds=settings.seeds if self.seeds is None else self.seeds,
            extra=(*settings.with_, *self.extra),
            pins_file=None if from_day else pins_file,
            from_day=from_day,
            target_file=None if to_day else self.target_file,
            to_day=to_day,
            release_day=self.release_day or settings.release_day,
            allow_writes=self.allow_writes or settings.allow_writes,
            allow_network=self.allow_network or settings.allow_network,
            include_data=self.include_data or settings.include_data,
        )

    @property
    def has_to(self) -> bool:
        return bool(self.target_file or self.to_day)

    @property
    def out_folder(self) -> Path:
        return self.out or Path("results")

    @property
    def job_count(self) -> int:
        affinity = getattr(os, "sched_getaffinity", None)  # a container may allow fewer cores
        return self.jobs or (len(affinity(0)) if affinity else os.cpu_count() or 1)
