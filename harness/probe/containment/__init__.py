"""Keep what a script does inside its run: its writes go to a shadow, and it sends nothing.

Python's own functions are replaced, on every platform and in Python children. On Linux, `kernel`
backs that for compiled code and other programs. Where it cannot, `programs` and `compiled` stop
them. It guards against accidents, not against attacks.
"""

import os
import sys
from typing import Any, Dict, Optional

from .. import children
from ..imports import after_import
from . import compiled, files, journal, kernel, libraries, programs, secrets, trackers, transcript
from .downloads import Downloads
from .kernel.installed import import_unsupervised
from .reads import Reads
from .shadow import Shadow
from .sockets import Sockets
from .tables import Tables

Settings = Dict[str, Any]  # made by the host, in `running/containment.py`

_shadow: Optional[Shadow] = None


def prepare() -> None:
    """Replace the file functions before any library takes a copy of them. They stay inactive."""
    files.replace_functions()
    trackers.prepare()


def install(job: Dict[str, Any], recorder: object) -> None:
    """Contain this process and all that it starts. The working directory is already the job's."""
    settings = job["containment"]
    os.environ.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), job["temporary"]), PWD=os.getcwd())
    os.environ["JOBLIB_TEMP_FOLDER"] = job["temporary"]
    os.environ.pop("OLDPWD", None)
    if "tempfile" in sys.modules:
        vars(sys.modules["tempfile"])["tempdir"] = None  # a preloaded library may have settled it
    settings["is_supervised"] = kernel.restrict(settings)
    if not (settings["is_supervised"] or settings["allow_writes"]):
        journal.of(settings["state"]).add(unsupervised=True)
    children.pass_on("containment", settings)
    enter_child(settings)
    os.environ[transcript.SCRIPT] = transcript.script_of(job)
    trackers.listen_with(recorder)


def enter_child(settings: Settings) -> None:
    """Contain the Python code of this process."""
    global _shadow
    journal.start(settings)
    secrets.watch_environment()
    trackers.install(settings)
    after_import("pandas", Tables(settings).watch)
    if settings["allow_writes"]:
        files.replace_functions()
        files.note_reads_in(Reads(settings))
    else:
        _shadow = Shadow(settings)
        files.replace_functions()
        files.redirect_to(_shadow, settings["is_supervised"])
        libraries.redirect(settings["temporary"])
        if settings["is_supervised"]:
            import_unsupervised(_shadow.zones)
        else:
            programs.hold_back(settings)
            compiled.hold_back_writes()
    if not settings["allow_network"]:
        sockets = Sockets(settings)
        sockets.replace_functions()
        if not settings["is_supervised"]:
            compiled.hold_back_connections()
        after_import("http.client", Downloads(settings, sockets).defer_connections)


def finish(code: str) -> None:
    """Leave in the shadow only what the script changed: no cache, and no untouched copy.

    `code` is the user's, and tells which entries of a shared cache folder are theirs.
    """
    trackers.finish(is_last=True)
    if _shadow is not None:
        with files.unredirected():
            _shadow.tidy(code)
