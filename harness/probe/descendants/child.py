"""Run a descendant's program under capture, and leave its record for the job to join."""

import json
import os
import sys
import time
import traceback
from typing import Any, Callable, Dict, Optional, Sequence

from .. import job as running
from ..containment import trackers
from ..observing.boundary.unclosed import finish_objects
from ..observing.capture import failures
from ..observing.capture.recorder import Recorder
from . import Settings
from .family import Family
from .naming import SharedPlaces
from .register import Register

Job = Dict[str, Any]


def read_job(settings: Settings) -> Job:
    with open(os.path.join(settings["folder"], "job.json"), encoding="utf-8") as file:
        job: Job = json.load(file)
    return job


def capture(
    settings: Settings,
    job: Job,
    program: str,
    arguments: Sequence[str],
    run: Callable[[Job, Recorder], object],
) -> None:
    """Call `run`, and end the process as Python would have. `program` is a short name for it."""
    register, pid = Register(settings["folder"]), os.getpid()
    if register.entries("enough"):
        return
    key = register.start(settings["parent"], program, list(arguments))
    folder = os.path.join(register.folder, key)
    os.mkdir(folder)
    places = SharedPlaces(job, register, key, program, arguments)
    recorder = Recorder(job, places)
    family = Family(dict(settings, parent=key), job, recorder, places)
    own = dict(job, entry="script", imports=(), process=places.own(f"process {program}", program))
    boundary = running.start_capture(own, recorder)
    assert boundary is not None

    trackers.listen_with(recorder)
    status: Any = None
    failure: Optional[Dict[str, Any]] = None
    try:
        run(job, recorder)
    except BaseException as error:
        failure = failures.describe(error, recorder)
        if isinstance(error, SystemExit):
            status = error.code
        else:
            status = 1
            traceback.print_exc()
    if os.getpid() != pid:
        sys.exit(status)  # the program forked, and this is its child
    running.run_exit_handlers()
    trackers.finish(is_last=False)

    if {*job["export_inputs"][-1:], "upstream"} & set(recorder.interventions.exported):
        register.note(enough=True)  # an experiment has its answer, and has stopped the program
    if recorder.has_fitted_outside:
        recorder.values.miss(f"fits a model through {program}, outside the project's code")
    ending: Dict[str, Any] = {
        "error": failure,
        "uses_scikit_learn": "sklearn" in sys.modules,
        "starts": family.starts,
        "code": sorted(boundary.program.sources),
        "regions": running.regions(job, recorder),
    }
    family.learn_what_was_done(boundary)
    finish_objects(recorder.places)
    boundary.close(failure is None, folder)
    if boundary.find_files():
        boundary.read_files()
    ending.update(readings=boundary.files.readings, ended_at=time.time())
    running.write_record(folder, dict(recorder.finish(), **ending))
    register.note(ended=key, done=[line for line, n in boundary.program.done.items() if n > 0])
    sys.exit(status)  # unlike a job's, its objects are torn down: some finish a file only then
