"""Record every file that a run creates, changes or deletes, by what it holds."""

import hashlib
import itertools
import os
import re
import sys
from typing import Any, Dict, Iterator, List, Tuple

from ... import excuses, names
from ...containment import trackers
from ...containment.files import unredirected
from ...containment.kernel.calls import UNSUPERVISED
from ...encoding.leaves import leaves
from ...encoding.values import Opaque
from ...imports import after_import
from ...places import FOLDERS_ABOVE
from ..capture import parameters
from ..capture.recorder import Recorder
from ..capture.settings import settings_of
from .figures import Figures
from .formats import Reader, digest_of_pixels
from .program import Program

Listing = Dict[str, Tuple[int, int, int]]  # each path's inode, size and time of change
Reading = Dict[str, Any]  # a file's path, state and steady name, and its values' names

_DELETED = ".harness-deleted"  # follows the name of a file outside the view, in the shadow
_EMPTY_FOLDER = (0, 0, 0)  # in a listing: that it was made may be all that a script has to say
_LARGEST_READ = 1 << 30
# What libraries keep for themselves.
_CACHES = re.compile(r"(^|/)(joblib_memmapping_|pymp-|catboost_info/)")
# The files beside a database in which SQLite has its latest rows. They are read with the database.
_BESIDE_DATABASE = re.compile(rf"(.+)-(wal|shm|journal)({re.escape(_DELETED)})?")


class Files:
    def __init__(
        self, job: Dict[str, Any], recorder: Recorder, figures: Figures, program: Program
    ) -> None:
        self._recorder, self._figures, self._program = recorder, figures, program
        self._view = top = job["root"]
        for _ in range(FOLDERS_ABOVE):
            top = os.path.dirname(top)
        self._shadow, self._temporary = job["shadow"], job["temporary"]
        self._tops = [top, self._shadow, self._temporary]
        self._before = self._list()
        self._after: Listing = {}
        self._changed: List[str] = []
        self._by_children: Dict[Any, Reading] = {}  # by path and state
        self.readings: List[Reading] = []
        self._random_names: List[str] = []
        recorder.places.stand_in(self._temporary, "$TMPDIR")
        after_import("tempfile", self._watch_random_names)

    def find(self) -> bool:
        """Return whether any file is not as it was."""
        after = self._after = self._list()
        changed = {path for path in after if after[path] != self._before.get(path)}
        # A database that is still open may have its new rows in its log alone.
        logs = [path for path in changed if path.endswith("-wal") and after[path][1]]
        changed.update(after.keys() & {path[: -len("-wal")] for path in logs})
        # In the order of their making, which numbers those whose names read alike.
        self._changed = sorted(changed, key=lambda path: (after[path][2], path))
        gone = self._before.keys() - after.keys()
        self._changed += sorted(path for path in gone if not self._was_filled(path))
        self._changed = [path for path in self._changed if not trackers.is_bookkeeping(path)]
        return bool(self._changed)

    def adopt(self, reading: Reading, record: Dict[str, Any]) -> None:
        """Use a child's reading of a file, unless the file has changed since.

        Only the process that wrote a file has the classes, the rows and the figures behind it.
        """
        key = reading["path"], tuple(reading["state"])
        self._by_children.setdefault(key, dict(reading, record=record))

    def read(self) -> None:
        values = self._recorder.values
        memories = [
            os.path.dirname(path) for path in self._changed if path.endswith("func_code.py")
        ]
        for path in self._changed:
            state = self._after.get(path, ())
            theirs = self._by_children.get((path, state))
            steady = self._steady(theirs["steady"] if theirs else self._name(path))
            name = self._recorder.numbered(names.WRITTEN + steady)
            known = len(values.values)
            if theirs:
                self._copy(theirs, name)
            else:
                self._read(path, name, memories)
            made = list(itertools.islice(values.values, known, None))
            self.readings.append(
                {"path": path, "state": state, "steady": steady, "name": name, "made": made}
            )

    def _read(self, path: str, name: str, memories: List[str]) -> None:
        recorder, values = self._recorder, self._recorder.values
        file = name[len(names.WRITTEN) :]
        with recorder.inspect():
            if self._is_cache(path) or _belongs_to_memory(path, memories):
                values.put(name, "a cache", "diagnostic", None, file=file, excuse=excuses.CACHE)
                return
            content = self._content(path)
            if not isinstance(content, bytes):
                recorder.add(name, content, "printed", None, file=file)
                return
            libraries = self._figures.renderers_of(content, path)
            if libraries is None:
                held = Reader(self._figures).read(path, content, path)
                for leaf in leaves(held, describe=self._describe_model):
                    recorder.add_leaf(name, leaf, "printed", None, file=file)
                return
            values.put(name, "a figure", "printed", None, file=file)  # its name counts
            pixels = digest_of_pixels(content)
            about = {"file": file, "excuse": excuses.PIXELS, "libraries": libraries}
            values.put(name + "/pixels", pixels, "printed", None, **about)

    def _describe_model(self, model: Any, is_outermost: bool) -> Iterator[Tuple[str, Any]]:
        """Yield a saved model's answers, its settings, and what the user's code has put on it."""
        if is_outermost:
            yield from self._recorder.samples.answers_of(model)
            for path, text in settings_of(model, self._recorder.origins):
                yield f"/{names.SETTINGS}{path}", text
        own = getattr(model, "__dict__", {})
        for name in sorted(
            self._program.attributes.intersection(own) - set(parameters.current(model))
        ):
            if not name.endswith("_"):  # or it is among the fitted attributes
                yield "/" + name, own[name]

    def _is_cache(self, path: str) -> bool:
        beside = _BESIDE_DATABASE.fullmatch(path)
        if beside and (beside[1] in self._after or beside[1] in self._before):
            return True
        return _CACHES.search(self._name(path)) is not None

    def _copy(self, reading: Reading, name: str) -> None:
        values, record = self._recorder.values, reading["record"]
        for theirs in reading["made"]:
            own = name + theirs[len(reading["name"]) :]
            values.values[own] = record["values"][theirs]
            values.about[own] = record["about"][theirs]
            if "file" in values.about[own]:
                values.about[own]["file"] = name[len(names.WRITTEN) :]

    def _content(self, path: str) -> Any:
        """Return the file's bytes, or else what stands for them."""
        if os.path.islink(path):
            return "a link to " + os.readlink(path)
        if path.endswith(_DELETED) or not os.path.exists(path):
            return "deleted"
        if os.path.isdir(path):
            return "an empty folder"
        if not os.path.isfile(path):
            return "a pipe or a socket"
        with open(path, "rb") as file:
            if os.path.getsize(path) <= _LARGEST_READ:
                return file.read()
            digest = hashlib.sha1()
            for block in iter(lambda: file.read(1 << 20), b""):
                digest.update(block)
        return Opaque(digest.hexdigest()[:24])

    @unredirected()  # these folders are the run's own
    def _list(self) -> Listing:
        listing: Listing = {}
        pending = [top for top in self._tops if os.path.isdir(top)]
        for folder in pending:
            if not os.access(folder, os.R_OK | os.X_OK, **UNSUPERVISED):
                os.chmod(folder, 0o700)
            entries = list(os.scandir(folder))
            if not entries and folder.startswith(os.path.join(self._tops[0], "")):
                listing[folder] = _EMPTY_FOLDER
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    status = os.lstat(entry.path, **UNSUPERVISED)
                    listing[entry.path] = status.st_ino, status.st_size, status.st_mtime_ns
                elif entry.name not in ("__pycache__", ".dvc"):  # `dvc.api` keeps its index there
                    pending.append(entry.path)
        return listing

    def _was_filled(self, path: str) -> bool:
        return self._before[path] == _EMPTY_FOLDER and os.path.isdir(path)

    def _name(self, path: str) -> str:
        """Return the path as the script would spell it."""
        if path.endswith(_DELETED):
            path = path[: -len(_DELETED)]
        if path.startswith(os.path.join(self._shadow, "")):
            path = path[len(self._shadow) :]
        elif path.startswith(os.path.join(self._temporary, "")):
            path = "$TMPDIR" + path[len(self._temporary) :]
        else:
            path = os.path.relpath(path, self._view)
        return path.replace(os.sep, "/")

    def _steady(self, name: str) -> str:
        """Replace what is in a name only because of where and on what the run was made."""
        for random_name in self._random_names:
            name = name.replace(random_name, "TEMP")
        for pid in self._recorder.process_ids:
            name = re.sub(rf"(?<!\d){pid}(?!\d)", "PID", name)
        release = getattr(sys.modules.get("sklearn"), "__version__", "\0")
        for mark in ".-_":
            name = re.sub(
                rf"(?<![\d.]){re.escape(release.replace('.', mark))}(?!\d)", "RELEASE", name
            )
        return name

    def _watch_random_names(self, tempfile: Any) -> None:
        real = tempfile._RandomNameSequence.__next__

        def __next__(sequence: Any) -> Any:
            name = real(sequence)
            self._random_names.append(name)
            self._recorder.places.stand_in(name, "TEMP")
            return name

        tempfile._RandomNameSequence.__next__ = __next__


def _belongs_to_memory(path: str, memories: List[str]) -> bool:
    """A `joblib.Memory` keeps each function's results beside its code, and ignores them in git."""
    if any(path.startswith(os.path.join(folder, "")) for folder in memories):
        return True
    is_above = any(folder.startswith(os.path.dirname(path)) for folder in memories)
    return is_above and path.endswith((".gitignore", "CACHEDIR.TAG"))
