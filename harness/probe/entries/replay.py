"""Give a generated script the inputs that another run exported, and run it."""

import importlib
import sys
import types
from typing import Any, Dict, Iterator, Tuple

from ..capture.recorder import Recorder
from ..encoding import portable
from . import script


def run(job: Dict[str, Any], recorder: Recorder) -> None:
    import numpy as np

    options, folder = job["options"], job["arrays"]
    first_method, first_inputs = options["calls"][0]
    parameters = None
    if first_method:
        # The script constructs the model itself, so that an experiment can add parameters.
        packed_model = first_inputs["tuple"][0]["tuple"][0]
        parameters = portable.unpack(packed_model["sklearn"][2], folder)

    def calls() -> Iterator[Tuple[str, Any, Any]]:
        for method, inputs in options["calls"]:
            args, kwargs, generator_state = portable.unpack(inputs, folder)
            np.random.set_state(generator_state)
            yield (method, args[1:], kwargs) if method else ("__call__", args, kwargs)

    subject = getattr(importlib.import_module(options["module"]), options["subject"])
    module = sys.modules["_harness_replayed"] = types.ModuleType("_harness_replayed")
    vars(module).update(calls=calls, parameters=parameters, subject=subject)
    script.run(job, recorder)
