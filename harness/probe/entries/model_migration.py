"""Run one `stage` of carrying a model to another release. The stages share the folder `work`."""

import os
from typing import Any, Dict

from ..models import inputs, loading
from ..models.migration import stages
from ..observing.capture.recorder import Recorder


def run(job: Dict[str, Any], recorder: Recorder) -> Dict[str, Any]:
    options = job["options"]
    work = options["work"]
    with recorder.pause():
        loading.enter_project(job)
        if options["stage"] == "rebuild":
            return stages.rebuild(work, options["out"], options["compression"], options["skops"])
        if options["stage"] == "mlflow":
            return stages.serve(options["folder"])
        loaded = loading.load(options["file"], job)
        if options["stage"] == "prove":
            return stages.prove(loaded, work)
        os.makedirs(work, exist_ok=True)
        given = {
            name: inputs.pack(inputs.unpack(packed, job["arrays"]), work)
            for name, packed in options["given"].items()
        }
        return stages.export(loaded, work, given)
