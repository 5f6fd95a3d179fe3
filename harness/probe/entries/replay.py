"""Give a generated script the inputs that another run exported, and run it."""

import importlib
import sys
import types
from typing import Any, Dict, Iterator, List, Tuple

from ..encoding import portable
from ..kinds import public_module
from ..observing.capture import parameters
from ..observing.capture.recorder import Recorder
from . import script


def run(job: Dict[str, Any], recorder: Recorder) -> List[str]:
    """Return the classes of the models that the replayed one holds in the end."""
    import numpy as np

    options, folder = job["options"], job["arrays"]
    models: List[Any] = []

    def calls(construct: portable.Construct) -> Iterator[Tuple[Any, Any, Any]]:
        """The script constructs the models, so that they are recorded as the user's are."""
        for method, inputs in options["calls"]:
            args, kwargs, generator_state = portable.unpack(inputs, folder, construct)
            np.random.set_state(generator_state)
            if job["reseed"]:
                np.random.seed(0)
            if method:
                models.append(args[0])
                yield getattr(models[0], method), args[1:], kwargs
            else:
                module = importlib.import_module(options["module"])
                yield getattr(module, options["subject"]), args, kwargs

    module = sys.modules["_harness_replayed"] = types.ModuleType("_harness_replayed")
    vars(module).update(calls=calls)
    script.run(job, recorder)
    held = parameters.models_in([list(vars(model).values()) for model in models[:1]])
    names = {type(model).__name__ for model in held} & public_module.keys()
    return sorted(f"{public_module[name]}.{name}" for name in names)
