"""Look inside one call. The old release says what ran; the new one also looks for the change.

The options are "module" and "subject"; "calls", the name and method of the call and of the fit
before it; and on the new side "old", the old side's answer, "parts", the paths of the values that
changed, and "seconds", for the search. The answer is exported as "upstream".
"""

import warnings
from typing import Any, Dict, List, Tuple

from . import traits
from .compiled import CompiledCalls, first_to_differ
from .releases import ImportedRelease, constructors, counterparts
from .repeating import RepeatableCall, Result, agree
from .search import Search
from .swaps import Swap, Swapper
from .tracing import FunctionTrace

Answer = Dict[str, Any]


class Survey:
    def __init__(self, options: Dict[str, Any], exported: Dict[str, Any]) -> None:
        self._options = options
        self._exported = exported
        self._methods = dict(options["calls"])
        self._call = RepeatableCall(options["module"], options["subject"])

    def before(self, name: str, args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> None:
        if name not in self._methods:
            return
        is_last = name == self._options["calls"][-1][0]
        try:
            self._call.add_step(self._methods[name], args, kwargs)
            if is_last:
                warnings.simplefilter("ignore")
                answer = self._exported["upstream"] = self._observe()
                if "old" in self._options:
                    answer.update(self._locate(self._options["old"], answer))
        finally:
            if is_last:
                raise SystemExit(0)  # the rest of the script has nothing to add

    def _observe(self) -> Answer:
        trace, compiled = FunctionTrace(), CompiledCalls(ImportedRelease.running())
        steps = self._call.copied_steps()
        try:
            with compiled.watching(), trace.watching():
                result = self._call.result(steps)
        except Exception:  # some compiled code insists on its exact classes
            compiled.calls, steps = [], self._call.copied_steps()
            with trace.watching():
                result = self._call.result(steps)
        release = ImportedRelease.running()  # the call may have imported more
        ran = trace.functions(release)
        modules = {name.partition(":")[0] for name in ran}
        return {
            "folder": release.folder,
            "modules": sorted(modules | {cls.__module__ for cls in trace.classes}),
            "ran": ran,
            "constructors": constructors(type(self._call.model)),
            "classes": sorted(cls.__name__ for cls in trace.classes),
            "compiled": compiled.calls,
            "result": result,
            **traits.of_call(self._call),
        }

    def _locate(self, former: Answer, answer: Answer) -> Answer:
        """Return "swaps" or "compiled_call", if either is found."""
        wanted = _moved(former["result"], answer["result"], self._options["parts"])
        if not wanted:
            return {}
        compiled = first_to_differ(former["compiled"], answer["compiled"])
        found: Answer = {"compiled_call": compiled and compiled["name"]}
        try:
            old = ImportedRelease.imported_from(former["folder"], former["modules"])
        except Exception:  # it was built for another Python or NumPy
            return found
        new = ImportedRelease.running()
        swapper = Swapper(old, new, answer["ran"])
        search = Search(self._call, wanted, swapper, self._options["seconds"])
        python = search.candidates(former["ran"], answer["ran"])
        native = _compiled_swaps(former, answer, old, new)
        made = search.candidates(former["constructors"], {n: [] for n in answer["constructors"]})
        swaps = search.one_of(python + native + made) or search.fewest_of(python + native)
        bypassed = search.bypassed(former["ran"], answer["ran"])
        if swaps is None and bypassed:
            swaps = search.fewest_of(python + bypassed)
        if swaps is None:
            # Swapping the call itself, with all that it calls, would show nothing.
            inner = [s._replace(with_callees=True) for s in python if answer["ran"][s.new]]
            swaps = search.one_of(inner)
            if swaps and compiled and swaps[0].new in compiled["callers"]:
                swaps = None  # the compiled call says more
        return dict(found, swaps=swaps) if swaps else found


def _moved(old: Result, new: Result, parts: List[str]) -> Result:
    """Return the old values that the host holds to have changed, or else all that differ."""
    moved = {path: old[path] for path in old if not agree(old[path], new.get(path))}
    held = {path: moved[path] for path in parts if path in moved}
    return held or {path: moved[path] for path in moved if path in new}


def _compiled_swaps(
    former: Answer, answer: Answer, old: ImportedRelease, new: ImportedRelease
) -> List[Swap]:
    """Compiled code cannot be compared, so each function that ran is a candidate."""
    news, olds = (
        list(dict.fromkeys(c["name"] for c in side["compiled"] if c["name"] in release.compiled))
        for side, release in ((answer, new), (former, old))
    )
    return [Swap(now, was) for now, was in counterparts(news, olds).items()]
