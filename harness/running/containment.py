"""Tell the probe what a run may touch: see `probe/containment`."""

import contextlib
import functools
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from harness.cache import cache_root, write_whole
from harness.environments import Environment
from harness.probe import tools
from harness.probe.containment import transcript
from harness.probe.containment.zones import is_within, prefixes
from harness.probe.descendants.register import Register
from harness.project.views.pool import View
from harness.running import caches
from harness.running.permissions import Permissions

# A socket's path has at most 103 bytes on macOS, and multiprocessing adds 32 to this folder's.
_LONGEST_TEMPORARY = 70


class _Ending(msgspec.Struct):
    error: Any


class Containment:
    """Works out once what is the same for all the runs of a command."""

    def __init__(self, scratch: Path, permissions: Permissions) -> None:
        self._scratch = scratch
        self._permissions = permissions
        self._downloads = scratch / "downloads"
        self._downloads.mkdir(exist_ok=True)
        self._real = functools.lru_cache(1024)(os.path.realpath)
        self._public = self._all_real(caches.of_public_data())
        self._caches = self._all_real([cache_root(), *caches.of_the_user()])

    @contextlib.contextmanager
    def of(
        self,
        job: Mapping[str, Any],
        folder: Path,
        view: View,
        environment: Environment,
        arrays: Path,
    ) -> Iterator[dict[str, Any]]:
        """Make a run's folders within `folder`, and yield the job with what containment needs."""
        shadow, state = folder / "shadow", folder / "state"
        for each in (shadow, state, folder / "tmp"):
            each.mkdir()
        (state / "began").touch()  # only a file's time can be compared with other files' times
        own = [folder, view.surroundings, arrays, self._downloads, caches.folder_of(environment)]
        own += [Path(job["tape"]).parent, Path(job["fits"])]
        project = str(view.project)
        with _with_short_name(folder / "tmp") as temporary:
            places = {"shadow": str(shadow), "temporary": str(temporary)}
            settings = {
                **places,
                "allow_writes": self._permissions.writes,
                "allow_network": self._permissions.network,
                "root": str(view.path),
                "project": project,
                "arrays": str(arrays),
                "state": str(state),
                "tools": tools.folder_of(Register(str(folder))),
                "downloads": str(self._downloads),
                "own": self._all_real([*own, *_handed_over(job, self._scratch)]),
                "installed": self._all_real([environment.base, *environment.folders]),
                "public": self._public,
                "caches": [
                    each for each in self._caches if not is_within(project, prefixes([each]))
                ],
            }
            try:
                yield {**job, **places, "containment": settings}
            finally:
                ending = b"" if _has_finished(folder) else transcript.FAILED.encode()
                write_whole(Path(transcript.ending_of(str(self._downloads), str(state))), ending)

    def forget_senders(self) -> None:
        """Let each script's next run ask for new addresses, as it may have to after an edit."""
        for path in self._downloads.iterdir():
            if path.is_dir():
                shutil.rmtree(path)

    def _all_real(self, paths: Iterable[Path]) -> list[str]:
        return [self._real(str(path)) for path in paths]


def _has_finished(folder: Path) -> bool:
    """Whether the job's code ran to its end. Only a run that has asked for something is read."""
    if not any((folder / "state").glob("asked-*")):
        return True
    with contextlib.suppress(FileNotFoundError):
        return (
            msgspec.json.decode((folder / "record.json").read_bytes(), type=_Ending).error is None
        )
    return False


def _handed_over(job: Mapping[str, Any], scratch: Path) -> Iterator[Path]:
    """Yield the places in the scratch folder that an entry's options name, for it to write to."""
    for value in job["options"].values():
        if isinstance(value, str) and value.startswith(f"{scratch}{os.sep}"):
            if not os.path.exists(value):
                Path(value).touch()  # the kernel can only allow what exists
            yield Path(value)


@contextlib.contextmanager
def _with_short_name(folder: Path) -> Iterator[Path]:
    if os.name == "nt" or len(bytes(folder)) <= _LONGEST_TEMPORARY:
        yield folder
        return
    holder = Path(tempfile.mkdtemp(prefix="harness-", dir="/tmp"))
    try:
        # The last part must be no link, which `tempfile.TemporaryFile` would refuse to follow.
        (holder / "run").symlink_to(folder.parent)
        yield holder / "run" / folder.name
    finally:
        shutil.rmtree(holder, ignore_errors=True)
