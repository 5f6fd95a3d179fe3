"""One recorded call: its inputs and parameters on the way in, its results on the way out."""

import ast
import functools
import inspect
import itertools
import linecache
import zlib
from types import FrameType
from typing import Any, Dict, Iterator, List, Optional, Tuple

from ... import excuses, kinds
from ...encoding import arrays, fingerprints
from ...places import Place, as_json, caller
from . import parameters, roles, targets
from .recorder import OpenCall, Recorder

_MOST_SPLIT_ROWS = 1 << 22
_LONGEST_ERROR = 400


class RunningCall(OpenCall):
    def __init__(
        self, recorder: Recorder, name: str, method: str, model: Any, place: Optional[Place]
    ) -> None:
        super().__init__(name, method, model, place)
        self.recorder = recorder
        self.is_fit = model is not None and method in targets.FITS

    def run(self, function: Any, args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> Any:
        recorder = self.recorder
        passed: Dict[str, Any] = {}
        with recorder.inspect():
            recorder.interventions.before(self.name, args, kwargs)
            passed = self._describe(function, args, kwargs)
        generator_state = fingerprints.global_generator_state()
        try:
            if self.is_fit:
                output, local = recorder.fits.fit(function, args, kwargs)
            elif self.model is None:
                output, local = parameters.with_locals(function, args, kwargs)
            else:
                output, local = function(*args, **kwargs), {}
        except BaseException as error:
            self.fields["raised"] = True
            with recorder.inspect():
                told = recorder.places.portable(str(error)[:_LONGEST_ERROR])
                self.fields["error"] = f"{type(error).__name__}: {told}"
            recorder.note_raised(error, self.name)
            raise
        if self.method == "split" and hasattr(output, "__next__"):
            return self._folds(output, generator_state)
        with recorder.inspect():
            self._note_generator(generator_state)
            output = recorder.interventions.after(self.name, output)
            self._record(function, passed, local, args, output)
        return self._items(output) if self.model is None and inspect.isgenerator(output) else output

    def _describe(
        self, function: Any, args: Tuple[Any, ...], kwargs: Dict[str, Any]
    ) -> Dict[str, Any]:
        origins, model = self.recorder.origins, self.model
        inputs: fingerprints.Fingerprints = {}
        if model is None:
            subject, given = self.method, parameters.named(function, args, kwargs)
        else:
            subject, given, args = type(model).__name__, origins.chosen(model), args[1:]
            origin = origins.get(model)
            self.fields.update(
                method=self.method, made_at=as_json(origin.place if origin else None)
            )
            self.fields["inherits"] = targets.inherits(type(model))
            self.fields["is_users"] = self._is_users(type(model))
            fingerprints.add(inputs, "parameters", given, origins.describe)
            if origin is not None:
                if not self.is_fit or self.method == "partial_fit":
                    self.fields["fitted_by"] = origin.fitted_by
                if self.is_fit:
                    origin.fitted_by = self.name
            if self.method != "split" and not (self.is_fit or self.fields.get("fitted_by")):
                inputs["fitted"] = [fingerprints.OPAQUE]  # loaded, copied, or fitted out of sight
                if self.top is self and not self.recorder.has_used_stored_work:
                    self.recorder.has_used_stored_work = not self.recorder.has_fitted_the_like(
                        model
                    )
        passed: List[Tuple[Any, Any]] = [*enumerate(args), *sorted(kwargs.items())]
        if self.top is not self:  # releases pass the same data on under other names
            passed = list(enumerate(item for _, item in passed if fingerprints.is_data(item)))
        for key, item in passed:
            fingerprints.add(inputs, str(key), item, origins.describe)
        home = (type(model) if model is not None else function).__module__
        public = kinds.public_module.get(subject, home) if home.startswith("sklearn") else home
        self.fields.update(subject=subject, module=public, inputs=inputs)
        if self.is_fit or model is None or self.method == "split":
            self.fields["given"] = {key: parameters.plain(item) for key, item in given.items()}
        if self.method == "split":
            self.fields["in_effect"] = parameters.in_effect(parameters.current(model), model, {})
        if given.get("n_jobs") not in (None, 1):
            self.recorder.values.omit("Calls inside parallel workers (n_jobs) were not recorded.")
        return given

    def _is_users(self, cls: type) -> bool:
        """Whether all that the class learns in a fit is the doing of the project's code."""
        fit = getattr(inspect.unwrap(getattr(cls, "fit", cls)), "__code__", None)
        borrows = any(b.__module__.startswith("sklearn.") and "fit" in vars(b) for b in cls.__mro__)
        return fit is not None and self.recorder.places.holds(fit.co_filename) and not borrows

    def _note_generator(self, before: str) -> None:
        """A call that draws from the global generator has the generator's state as an input."""
        if fingerprints.global_generator_state() != before:
            self.fields["inputs"]["generator"] = [before]

    def _record(
        self, function: Any, passed: Dict[str, Any], local: Dict[str, Any], args: Any, output: Any
    ) -> None:
        recorder, model = self.recorder, self.model
        if model is None:
            role = roles.of_function(self.method, self.fields["module"])
            values = dict(parameters.defaults(function), **passed)
            self.fields["in_effect"] = parameters.in_effect(values, None, local)
        else:
            role = roles.of_method(model, self.method, output)
        if self.is_fit:
            recorder.origins.settle(model, passed)
            values = parameters.current(model)
            in_effect = self.fields["in_effect"] = parameters.in_effect(values, model, local)
            recorder.add(self.name, model, None, self.place, call=self.name)
            if self.top is self or isinstance(getattr(self.top.model, "steps", None), list):
                options = {key: item for key, item in in_effect.items() if _is_option(item)}
                name = self.name + "/in_effect"
                recorder.add(name, options, "diagnostic", self.place, call=self.name)
        if isinstance(output, str):
            recorder.library_texts.note(output)
        elif role == "data" and isinstance(output, dict):
            recorder.library_texts.note_description(output.get("DESCR") or "")
            for keys in (output.keys(), list(output), sorted(output)):
                recorder.library_texts.note(str(keys))
        if model is None and inspect.isgenerator(output):
            recorder.values.omit(f"Only the first item that {self.method} yields is recorded.")
        elif hasattr(output, "__next__"):
            recorder.values.omit(f"{self.name} returns a generator, which was not recorded.")
        elif output is not None and output is not model and not kinds.is_model(output):
            recorder.add(self.name, output, role, self.place, call=self.name)
            if model is None and role == "score" and isinstance(output, tuple) and self.top is self:
                self._set_aside_unused()
        if role == "data" and isinstance(output, dict):
            recorder.two_feature_models.features.note_data_set(output)
        if model is not None and self.top is self:
            recorder.two_feature_models.note(self.name, self.method, model, args[1:])
            if self.is_fit and args[1:]:
                recorder.samples.note(model, args[1])

    def _set_aside_unused(self) -> None:
        frame = caller()
        if self.recorder.places.is_users(frame):
            for position in unused_parts(frame, self.method):
                about = self.recorder.values.about.get(f"{self.name}/{position}", {})
                if about:
                    about.update(role="diagnostic", excuse=excuses.UNREAD)

    def _items(self, items: Iterator[Any]) -> Iterator[Any]:
        """A function yields what is too large to hold at once, so only its first item is kept."""
        role = roles.of_function(self.method, self.fields["module"])
        for item in itertools.islice(items, 1):
            self.recorder.add(self.name + "/first", item, role, self.place, call=self.name)
            yield item
            del item
        yield from items

    def _folds(self, folds: Iterator[Any], generator_state: str) -> Iterator[Any]:
        recorder = self.recorder
        tests: List[Any] = []
        summary: Dict[str, Any] = {"test_sizes": [], "train_checksums": []}
        recorder.when_finished(lambda: self._record_folds(tests, summary))
        if recorder.interventions.touches_output(self.name):
            with recorder.pause():
                folds = iter(recorder.interventions.after(self.name, list(folds)))
        rows = 0
        while True:
            with recorder.pause():  # a splitter's own calls to other splitters
                fold = next(folds, None)
            self._note_generator(generator_state)
            if fold is None:
                return
            with recorder.inspect():  # the user's own splitter may yield anything
                *train, test = (arrays.canonical(part) for part in fold)
                summary["test_sizes"].append(len(test))
                summary["train_checksums"].append(zlib.crc32(b"".join(p.tobytes() for p in train)))
                rows += len(test)
                # Past the bound, a checksum stands for the rows.
                is_kept = rows <= _MOST_SPLIT_ROWS
                tests.append(
                    test.copy() if is_kept else arrays.canonical([zlib.crc32(test.tobytes())])
                )
            yield fold

    def _record_folds(self, tests: List[Any], summary: Dict[str, Any]) -> None:
        import numpy as np

        if tests:
            summary["test_rows"] = np.concatenate([rows.ravel() for rows in tests])
            self.recorder.add(self.name, summary, "split", self.place, call=self.name)


def _is_option(value: Any) -> bool:
    return isinstance(value, str) and value.isidentifier()


def unused_parts(frame: FrameType, function: str) -> List[int]:
    """Their positions in what `function` returns to `frame`."""
    # A module's other variables may be read by whatever imports it, and a cell's by later cells.
    file = frame.f_code.co_filename
    is_closed = frame.f_code.co_name != "<module>" or frame.f_globals.get("__name__") == "__main__"
    unused = _unused(file).get((frame.f_lineno, function), {})
    return [at for at, name in unused.items() if name == "_" or (is_closed and file[-3:] == ".py")]


@functools.lru_cache(maxsize=None)
def _unused(file: str) -> Dict[Tuple[int, str], Dict[int, str]]:
    nodes = list(ast.walk(ast.parse("".join(linecache.getlines(file)))))
    read = {n.id for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Store)}
    found = {}
    for node in nodes:
        if not (isinstance(node, ast.Assign) and isinstance(node.value, ast.Call)):
            continue
        names = [getattr(target, "id", "") for target in getattr(node.targets[0], "elts", ())]
        # A script that reads none of them computes them for their own sake.
        if len(node.targets) == 1 and all(names) and read.intersection(names):
            function = getattr(node.value.func, "id", getattr(node.value.func, "attr", ""))
            unread = {at: name for at, name in enumerate(names) if name not in read}
            for part in ast.walk(node):
                found[getattr(part, "lineno", node.lineno), function] = unread
    return found
