"""Load model files, and record what each model answers to its inputs.

Each of `files` has `models`: a name, `inputs` and `methods` for each model in it. A model with
`candidates` in place of inputs is where it was saved, and settles which inputs and methods count.
With `is_varied` it also settles `more`: further sets of rows, each with its own methods.
A file `with_data` also has the plain data around its models recorded.
The others return what cannot be done with them beside asking, such as `repr`.
With `strict`, the run ends in the first error. With `watch`, each step's output is recorded too.
With `apart`, the run survives a file that crashes the interpreter, and returns nothing but values.
"""

import contextlib
import sys
import traceback
from typing import Any, Callable, Dict, List, Set

import numpy as np

from ..encoding import arrays
from ..models import LOADED, answers, inputs, isolation, loading, outputs, parts, questions, rows
from ..observing.capture.recorder import Recorder


class Crash(Exception):
    pass


class _Unsteady(Exception):
    """The answer differs from one call to the next."""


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
            loaded = loading.load(file, job)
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
        for name, words in parts.data_around(loaded) if file.get("with_data") else ():
            recorder.values.put(
                f"saved entry {name}", np.array(words, dtype=str), "transformed", None
            )
        models = dict(parts.all_models(loaded))
        for wanted in file["models"]:
            name = wanted["name"]
            model = models.get(name)
            if model is None:  # a model may go by its class, which may have another name here
                model = dict(enumerate(models.values())).get(wanted.get("position", 0))
            if "candidates" in wanted:
                results[name] = _settle(job, recorder, model, wanted)
                continue
            results[name] = {"cannot": questions.upkeep_problems(model)}
            if options.get("watch"):
                results[name]["finished"] = answers.watch_steps(recorder, name, model)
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
    errors: Dict[str, Exception] = {}
    with questions.asking(model) as ask:
        for each in [wanted, *wanted.get("more", ())]:
            title = each.get("title", "")
            for question in each["methods"]:
                name = f"{wanted['name']}.{question}"
                data = inputs.unpack(each["inputs"], job["arrays"])  # anew: a model may write to it
                try:
                    output = ask(question, data)
                except Exception as error:
                    if question not in errors:
                        errors[question] = error
                        step = answers.step_that_failed(model, error)
                        answers.record_error(recorder, name, error, step, title)
                else:
                    answers.record(recorder, name, model, question, output, title)
    return list(errors.values())


def _settle(job: Dict[str, Any], recorder: Recorder, model: Any, wanted: Any) -> Dict[str, Any]:
    """Take the first of the candidates to which the model answers the most."""
    asked = questions.of(model)
    best: Any = None
    with questions.asking(model) as ask:
        for number, candidate in enumerate(wanted["candidates"]):
            found, problems, unsteady = {}, {}, []
            for question in asked:
                try:
                    found[question] = _steady_answer(ask, question, candidate, job["arrays"])
                except ModuleNotFoundError:
                    raise  # the runner installs it, or says which package is missing
                except _Unsteady:
                    unsteady.append(question)
                except Exception as error:
                    problems[question] = outputs.describe_error(error)
            # A rarer question that only made-up rows get through must not displace the user's.
            score = len([question for question in found if question in parts.METHODS]), bool(found)
            if best is None or score > best[0]:
                best = score, number, found, problems, unsteady
            if found and not problems.keys() & set(parts.METHODS):
                break
        _, number, found, problems, unsteady = best
        data = wanted["candidates"][number]
        called = _called_inside(
            model, lambda: [ask(each, inputs.unpack(data, job["arrays"])) for each in found]
        )
        for question, output in found.items():
            answers.record(recorder, f"{wanted['name']}.{question}", model, question, output)
        more = []
        main = rows.main_questions(list(found)) if wanted.get("is_varied") else []
        sets = rows.to_compare(model, ask, main, job["arrays"]) if main else {}
        for title, packed in sets.items():
            methods = []
            for question in main if packed != data else ():
                with contextlib.suppress(Exception):  # it is free to refuse such rows
                    output = _steady_answer(ask, question, packed, job["arrays"])
                    name = f"{wanted['name']}.{question}"
                    answers.record(recorder, name, model, question, output, title)
                    methods.append(question)
            if methods:
                more.append({"title": title, "inputs": packed, "methods": methods})
    return {
        "more": more,
        "candidate": number,
        "methods": list(found),
        "problems": {method: recorder.places.portable(why) for method, why in problems.items()},
        "unsteady": unsteady,
        "is_constant": all((output == output[:1]).all() for output in found.values()),
        "called": called,
        "cannot": questions.upkeep_problems(model),
    }


def _called_inside(model: Any, action: Callable[[], Any]) -> List[str]:
    """Return the paths of the models inside the user's classes that the action calls."""
    held = parts.held_by_users(model)
    if not held:
        return []
    owners: Set[int] = set()

    def note(frame: Any, event: str, _: Any) -> None:
        if event == "call" and frame.f_code.co_varnames[:1] == ("self",):
            owners.add(id(frame.f_locals.get("self")))

    sys.setprofile(note)
    try:
        action()
    finally:
        sys.setprofile(None)
    return [path for path, inner in held if id(inner) in owners]


def _steady_answer(ask: Any, question: str, candidate: Any, folder: str) -> Any:
    """Return the answer, or raise if other releases cannot be held to it."""
    first, second = (ask(question, inputs.unpack(candidate, folder)) for _ in range(2))
    outputs.check_usable(first)
    is_float = first.dtype.kind == "f"
    if is_float and first.shape == second.shape:
        is_steady = np.allclose(first, second, rtol=1e-7, atol=1e-12, equal_nan=True)
    else:
        is_steady = arrays.digest(first) == arrays.digest(second)
    if not is_steady:
        raise _Unsteady
    return first
