"""Run one job in this process, and write its record."""

import atexit
import contextlib
import faulthandler
import gc
import importlib
import json
import os
import random
import sys
import threading
import traceback
import zlib
from typing import Any, Dict, List, Optional

from . import containment, descendants
from .descendants.family import Family
from .descendants.joining import Descendants
from .descendants.naming import SharedPlaces
from .descendants.register import Register
from .entries import script  # noqa: F401  # the usual entry: compiled once, before any fork
from .imports import after_import
from .observing.boundary import Boundary
from .observing.boundary.unclosed import finish_objects
from .observing.capture import failures, targets, warned
from .observing.capture.observer import Observer
from .observing.capture.recorder import Recorder

SEED = 0

_recorder: Optional[Recorder] = None


def report_to(recorder: Recorder, imports: Any = ()) -> None:
    """From now on, calls, warnings and `record` go to `recorder`."""
    global _recorder
    _recorder = recorder
    targets.report_to(Observer(recorder))
    warned.report_to(recorder, imports)


def record(name: str, value: object, against: Optional[str]) -> None:
    if _recorder is None:
        return
    if isinstance(_recorder.places, SharedPlaces):  # another process may use the same name
        name, against = _recorder.places.own(str(name)), against and _recorder.places.own(against)
    _recorder.record(str(name), value, against)


def main(path: str) -> None:
    try:
        _run(path)
    except BaseException:
        traceback.print_exc()
    for stream in (sys.stdout, sys.stderr, sys.__stdout__):
        with contextlib.suppress(Exception):
            stream.flush()  # type: ignore[union-attr]
    os._exit(0)  # tearing the modules down takes longer than a small scenario does


def _run(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        job: Dict[str, Any] = json.load(file)
    pid = os.getpid()
    faulthandler.enable()
    with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "w") as priority:
        priority.write("1000")  # out of memory, Linux kills the scenario before anything else
    os.chdir(job["folder"])

    folder = os.path.dirname(path)
    has_family = job["entry"] == "script" or job["before"]
    places = SharedPlaces(job, Register(folder)) if has_family else None
    recorder = Recorder(job, places)
    containment.install(job, recorder)
    settings = descendants.first_settings(job, folder)
    family = Family(settings, job, recorder, places) if places else None
    boundary = start_capture(job, recorder)

    result, failure = None, None
    try:
        entry = importlib.import_module(".entries." + job["entry"], __package__)
        result = entry.run(job, recorder)
    except BaseException as error:
        failure = failures.describe(error, recorder)
    if os.getpid() != pid:
        return  # the scenario forked, and this is its child
    run_exit_handlers()

    ending = {"error": failure, "result": result, "regions": regions(job, recorder)}
    ending.update(job.get("record", {}))  # an entry that joins several records leaves it there
    if boundary is None or family is None:
        write_record(folder, dict(recorder.finish(), **ending))
        return
    finish_objects(recorder.places)
    gc.disable()  # the script is over, and reading a table makes a list for each row
    others = Descendants(family, job)
    containment.finish(others.code_with(boundary))
    others.tell(boundary)
    boundary.close(failure is None, folder)
    others.add_known_output(folder)
    if boundary.find_files():
        # Reading a file can take the process down, which must not pass for the script's crash.
        unread = [*recorder.values.unseen, "wrote files that could not be read"]
        write_record(folder, others.joined(dict(recorder.finish(), unseen=unread, **ending)))
        boundary.read_files()
    write_record(folder, others.joined(dict(recorder.finish(), **ending)))


def start_capture(job: Dict[str, Any], recorder: Recorder) -> Optional[Boundary]:
    """Set this process up for the user's code, whether it is the job's own or a descendant."""
    sys.path.extend([*job["search_paths"], os.path.join(os.path.dirname(__file__), "shim")])
    targets.install()
    warned.install()
    report_to(recorder, job["imports"])
    boundary = Boundary(job, recorder) if job["entry"] == "script" else None
    # A program that is started again, as to repeat an experiment, must draw other numbers.
    again = job.get("process", "").partition("~")[2]
    seed = zlib.crc32(again.encode("utf-8", "replace")) if again else SEED
    random.seed(seed)
    after_import("numpy.random", lambda module: module.seed(seed))
    return boundary


def run_exit_handlers() -> None:
    """Wait for the program's threads and call its `atexit` functions, while they are recorded."""
    vars(threading)["_shutdown"]()
    vars(threading)["_shutdown"] = lambda: None  # an old Python cannot do it twice
    atexit._run_exitfuncs()


def regions(job: Dict[str, Any], recorder: Recorder) -> List[Any]:
    """Return what the two-feature classifiers predict, if the job asks for that."""
    drawn: List[Any] = []
    if job["regions"]:
        with recorder.inspect():
            drawn = recorder.two_feature_models.draw()
    return drawn


def write_record(folder: str, record: Dict[str, Any]) -> None:
    target = os.path.join(folder, "record.json")
    with open(target + ".part", "wb") as part:
        text = json.dumps(record, allow_nan=False, ensure_ascii=False)
        part.write(text.encode("utf-8", "replace"))
    os.replace(target + ".part", target)
