"""Load model files, and record what each model answers to its inputs.

Each of `files` has `models`: a name, `inputs` and `methods` for each model in it. A model with
`candidates` in place of inputs is where it was saved, and settles which inputs and methods count.
With `strict`, the run ends in the first error. With `watch`, each step's output is recorded too.
With `apart`, the run survives a file that crashes the interpreter, and returns nothing but values.
"""

import traceback
from typing import Any, Callable, Dict, List

import numpy as np

from ..capture.recorder import Recorder
from ..encoding import arrays
from ..models import LOADED, answers, inputs, isolation, loading, parts


class Crash(Exception):
    pass


class Unreadable(Exception):
    pass


# Compiled code may read stray memory, and then crashes or raises anything at random. One wording
# for all of that keeps a grid the same from run to run.
_UNREADABLE = Unreadable("compiled code crashes or fails on the saved state")


def run(job: Dict[str, Any], recorder: Recorder) -> Dict[str, Any]:
    options = job["options"]
    errors: List[Exception] = []
    results: Dict[str, Any] = {}

    def examine(file: Any, on_loaded: Callable[[], None]) -> bool:
        try:
            models = dict(parts.models_in(loading.load(file, job)))
        except Exception as error:
            errors.append(error)
            step = loading.class_that_failed(error)
            frames = traceback.extract_tb(error.__traceback__)
            is_compiled = any(frame.filename.endswith((".pyx", ".pxi")) for frame in frames)
            told = _UNREADABLE if is_compiled and options.get("apart") else error
            for wanted in file["models"]:
                answers.record_error(recorder, wanted["name"] + ".load", told, step)
            return isinstance(error, ImportError)
        on_loaded()
        for wanted in file["models"]:
            name = wanted["name"]
            # A lone model goes by its class, which a release may have renamed.
            model = next(iter(models.values())) if len(models) == 1 else models.get(name)
            answers.run_in_sequence(model)
            if "candidates" in wanted:
                results[name] = _settle(job, recorder, model, wanted)
                continue
            if options.get("watch"):
                results[name] = answers.watch_steps(recorder, name, model)
            errors.extend(_ask(job, recorder, model, wanted))
        return True

    def note_crash(file: Any, has_loaded: bool, ending: str) -> None:
        error = Crash(ending) if has_loaded else _UNREADABLE
        for wanted in file["models"]:
            for method in wanted.get("methods", ()) if has_loaded else ["load"]:
                answers.record_error(recorder, f"{wanted['name']}.{method}", error, None)

    with recorder.pause():
        loading.enter_project(job)
        if options.get("apart") and isolation.IS_POSSIBLE:
            isolation.each_apart(options["files"], examine, recorder.values, note_crash)
        else:
            for file in options["files"]:
                examine(file, lambda: print(LOADED, flush=True))
    if errors and options.get("strict"):
        raise errors[0]
    return results


def _ask(job: Dict[str, Any], recorder: Recorder, model: Any, wanted: Any) -> List[Exception]:
    errors = []
    for method in wanted["methods"]:
        name = f"{wanted['name']}.{method}"
        data = inputs.unpack(wanted["inputs"], job["arrays"])  # anew: a model may write to it
        try:
            output = answers.answer(model, method, data)
        except Exception as error:
            errors.append(error)
            answers.record_error(recorder, name, error, answers.step_that_failed(model, error))
        else:
            answers.record(recorder, name, model, method, output)
    return errors


def _settle(job: Dict[str, Any], recorder: Recorder, model: Any, wanted: Any) -> Dict[str, Any]:
    best: Any = None
    for number, candidate in enumerate(wanted["candidates"]):
        outputs, problems = {}, {}
        for method in parts.methods_of(model):
            try:
                outputs[method] = _steady_answer(model, method, candidate, job["arrays"])
            except ModuleNotFoundError:
                raise  # the runner installs it, or says which package is missing
            except Exception as error:
                problems[method] = f"{type(error).__name__}: {error}"
        if best is None or len(outputs) > len(best[1]):
            best = number, outputs, problems
        if not problems:
            break
    number, outputs, problems = best
    for method, output in outputs.items():
        answers.record(recorder, f"{wanted['name']}.{method}", model, method, output)
    return {
        "candidate": number,
        "methods": list(outputs),
        "problems": {method: recorder.places.portable(why) for method, why in problems.items()},
        "is_constant": all((output == output[:1]).all() for output in outputs.values()),
    }


def _steady_answer(model: Any, method: str, candidate: Any, folder: str) -> Any:
    """An answer that is fit to be the truth."""
    first, second = (
        answers.answer(model, method, inputs.unpack(candidate, folder)) for _ in range(2)
    )
    is_float = first.dtype.kind == "f"
    if not first.ndim or not first.size or (is_float and not np.isfinite(first).any()):
        raise ValueError("the answer holds no finite number")
    if is_float and first.shape == second.shape:
        is_steady = np.allclose(first, second, rtol=1e-7, atol=1e-12, equal_nan=True)
    else:
        is_steady = arrays.digest(first) == arrays.digest(second)
    if not is_steady:
        raise ValueError("the answer differs from one call to the next")
    return first
