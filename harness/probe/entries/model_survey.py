"""Load a model file where it was saved, and say what it holds and what its models take."""

import contextlib
from typing import Any, Dict, List

from ..capture.recorder import Recorder
from ..models import loading, parts, synthesis


def run(job: Dict[str, Any], recorder: Recorder) -> List[Dict[str, Any]]:
    with recorder.pause():
        loading.enter_project(job)
        loaded = loading.load(job["options"]["file"], job)
        return [_survey(name, model, job["arrays"]) for name, model in parts.models_in(loaded)]


def _survey(name: str, model: Any, folder: str) -> Dict[str, Any]:
    steps = parts.steps(model)
    ids = {id(step) for _, step in steps}
    found = {
        "name": name,
        "methods": parts.methods_of(model),
        "is_custom": any(_is_custom(step) for _, step in steps),
        "has_learned": any(key.endswith("_") for _, step in steps for key in parts.state(step)),
        "steps": [
            {"path": path, "kind": type(step).__name__, "holds": parts.classes_inside(step, ids)}
            for path, step in steps
        ],
    }
    # An attribute can mean something else in a class of the user's. The host then asks for data.
    with contextlib.suppress(Exception):
        found.update(synthesis.describe(model, folder))
    return found


def _is_custom(step: Any) -> bool:
    is_foreign = not type(step).__module__.startswith("sklearn.")
    return is_foreign or parts.state(step).get("func") is not None
