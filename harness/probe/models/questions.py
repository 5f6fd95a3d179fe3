"""What can be asked of a model: each of its answering methods, in each of its forms.

A question is named after its method, as `predict`, or its method and form, as
`predict(return_std)`. A model that has no such method is asked for what it learned, as `labels_`.
"""

import collections
import contextlib
import inspect
import random
import sys
from typing import Any, Callable, Dict, Iterator, List, Tuple

import numpy as np

from ..encoding import arrays
from . import batches, outputs, parts

# Asked only of a model that is carried, whose parameters may have been given new names.
CONTAINER = "transform(container)"

_TIED = -1


def _neighbours(model: Any, data: Any) -> Any:
    """Which of two equally near neighbours comes first is chance, so those are left blank."""
    count = model.kneighbors(data)[1].shape[1]
    try:
        distances, indices = model.kneighbors(data, count + 1)
    except ValueError:  # it was fitted on no more rows than that
        distances, indices = model.kneighbors(data)
    is_tied = np.isclose(distances[:, 1:], distances[:, :-1], rtol=1e-6, atol=1e-7)
    indices[:, 1:][is_tied] = indices[:, :-1][is_tied] = _TIED
    return indices[:, :count]


def _within_radius(model: Any, data: Any) -> Any:
    """Each row has its own number of neighbours, in no order, so they are summed up."""
    found = zip(*model.radius_neighbors(data))
    return np.array([(len(near), near.sum(), far.sum()) for far, near in found], dtype=float)


def _path_lengths(model: Any, data: Any) -> Any:
    """Rows with gaps count as zero: some releases gave them another path than `predict` takes."""
    pieces = []
    for rows in batches.in_parts(data):
        found = model.decision_path(rows)
        paths = found[0] if isinstance(found, tuple) else found
        pieces.append(np.asarray(paths.sum(axis=1)).ravel())
    lengths = np.concatenate(pieces)
    if not arrays.is_sparse(data):
        lengths[np.isnan(np.asarray(data, dtype=float)).any(axis=1)] = 0
    return lengths


def _container(model: Any, data: Any) -> Any:
    output = model.transform(data)
    if arrays.is_pandas(output):
        return ["frame", *map(str, getattr(output, "columns", ()))]
    return ["sparse" if arrays.is_sparse(output) else "dense"]


def _last_stage(method: str) -> Callable[[Any, Any], Any]:
    return lambda model, data: collections.deque(getattr(model, method)(data), maxlen=1)[0]


def _calling(method: str) -> Callable[[Any, Any], Any]:
    return lambda model, data: getattr(model, method)(data)


_WAYS: Dict[str, Callable[[Any, Any], Any]] = {
    **{method: _calling(method) for method in parts.METHODS},
    "predict(return_std)": lambda model, data: model.predict(data, return_std=True)[1],
    "predict(return_cov)": lambda model, data: model.predict(data[:16], return_cov=True)[1],
    # Next to zero, the logarithm makes a large number of a rounding error.
    "predict_log_proba": lambda model, data: np.exp(
        outputs.as_array(model.predict_log_proba(data))
    ),
    "predict_joint_log_proba": _calling("predict_joint_log_proba"),
    "inverse_transform": lambda model, data: model.inverse_transform(model.transform(data)),
    "kneighbors": lambda model, data: model.kneighbors(data)[0],
    "kneighbors(indices)": _neighbours,
    "radius_neighbors": _within_radius,
    "mahalanobis": _calling("mahalanobis"),
    "query": lambda model, data: model.query(data)[0],
    "apply": _calling("apply"),
    "decision_path": _path_lengths,
    **{
        method: _last_stage(method)
        for method in ("staged_predict", "staged_predict_proba", "staged_decision_function")
    },
}


def of(model: Any) -> List[str]:
    """Return the questions that the model, or the last step inside it, can be asked."""
    last = _chain(model)[-1]
    found = [
        question
        for question in _WAYS
        if _takes(model, question) or (question != "inverse_transform" and _takes(last, question))
    ]
    if parts.is_users(model):
        found += [
            name for name in dir(type(model)) if name not in found and _is_own_way(model, name)
        ]
    learned = parts.state(model).items()
    return found or [
        name for name, value in learned if is_attribute(name) and isinstance(value, np.ndarray)
    ]


def is_users_own(question: str) -> bool:
    return question not in _WAYS and not is_attribute(question)


def is_attribute(question: str) -> bool:
    return question.endswith("_") and not question.startswith("_")


@contextlib.contextmanager
def asking(model: Any) -> Iterator[Callable[[str, Any], Any]]:
    """Give a function from a question and inputs to the answer, which is the same every time.

    The model's parameters and random generators are afterwards as they were.
    """
    states = [parts.state(step) for _, step in parts.steps(model)]
    # Parallel sums come out in any order, and a step in another process cannot be watched.
    parallel = [(own, own["n_jobs"]) for own in states if own.get("n_jobs") is not None]
    generators: List[Tuple[Any, Any]] = [
        (value, value.get_state())
        for own in states
        for value in own.values()
        if isinstance(value, np.random.RandomState)
    ]

    def ask(question: str, data: Any) -> Any:
        random.seed(0)
        np.random.seed(0)
        try:
            return outputs.as_array(_answer(model, question, data))
        finally:
            for generator, position in generators:
                generator.set_state(position)

    for own, _ in parallel:
        own["n_jobs"] = 1
    try:
        yield ask
    finally:
        for own, jobs in parallel:
            own["n_jobs"] = jobs


def upkeep_problems(model: Any) -> Dict[str, str]:
    """Return the error of each of `repr`, `get_params` and `clone` that fails on the model."""
    from sklearn.base import clone

    actions: Dict[str, Callable[[Any], Any]] = {"repr": repr}
    if hasattr(type(model), "get_params"):
        actions.update(get_params=type(model).get_params, clone=clone)
    problems = {}
    for name, action in actions.items():
        try:
            action(model)
        except Exception as error:
            problems[name] = outputs.describe_error(error)
    return problems


def _answer(model: Any, question: str, data: Any) -> Any:
    if is_attribute(question):
        return getattr(model, question)
    if question == CONTAINER:
        return _container(model, data)
    if question not in _WAYS:
        return getattr(model, question)(data)
    if type(model).__module__ == "xgboost.core":  # a bare booster takes only its own kind of table
        data = sys.modules["xgboost"].DMatrix(data)
    *before, last = _chain(model)
    if _takes(model, question) or not _takes(last, question):
        return batches.in_leaf_order(_WAYS[question], model, data)
    for step in before:
        if hasattr(step, "transform"):  # a sampler acts only while fitting
            data = step.transform(data)
    return batches.in_leaf_order(_WAYS[question], last, data)


def _is_own_way(model: Any, name: str) -> bool:
    """Whether it is a method of the user's, such as `predict_top`, that takes just the inputs."""
    if not name.startswith(("predict_", "transform_")) or not parts.has_method(model, name):
        return False
    try:
        inspect.signature(getattr(model, name)).bind(None)
    except (TypeError, ValueError):
        return False
    return True


def _chain(model: Any) -> List[Any]:
    """Return the steps that an input passes in a pipeline or a search, or else the model."""
    own = parts.state(model)
    if "best_estimator_" in own:
        return _chain(own["best_estimator_"])
    if isinstance(own.get("steps"), list) and hasattr(type(model), "named_steps"):
        steps = [step for _, step in own["steps"]]
        return steps[:-1] + _chain(steps[-1])
    return [model]


def _takes(model: Any, question: str) -> bool:
    method, _, form = question.rstrip(")").partition("(")
    if not parts.has_method(model, method):
        return False
    if form.startswith("return_"):
        try:
            return form in inspect.signature(getattr(model, method)).parameters
        except ValueError:  # compiled
            return False
    if method in ("apply", "query"):  # elsewhere the words mean anything
        return type(model).__module__.startswith("sklearn.")
    return method != "inverse_transform" or parts.has_method(model, "transform")
