"""Experiments on scikit-learn's own code: look inside one call, swap old code in, or reseed.

A job asks for one of these, under "upstream":

    {"survey": {...}}   repeat one call, report what ran, and stop the run (see `survey`)
    {"swap": {...}}     run with functions of another release, from the call named "from" on
    {"reseed": {...}}   give one class or function another seed
"""

from typing import Any, Dict, Tuple


class UpstreamExperiment:
    """The parts are imported on demand, since most runs are no such experiment."""

    def __init__(self, asked: Dict[str, Any], exported: Dict[str, Any]) -> None:
        self._swap = asked.get("swap")
        self._survey = None
        if "survey" in asked:
            from .survey import Survey

            self._survey = Survey(asked["survey"], exported)
        if "reseed" in asked:
            from .reseeding import reseed

            reseed(**asked["reseed"])

    def before(self, name: str, args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> None:
        """Hear that the recorded call `name` is about to start."""
        if self._survey is not None:
            self._survey.before(name, args, kwargs)
        if self._swap is not None and name == self._swap["from"]:
            from .releases import ImportedRelease
            from .swaps import Swap, Swapper

            old = ImportedRelease.imported_from(self._swap["folder"], self._swap["modules"])
            swapper = Swapper(old, ImportedRelease.running(), self._swap["in_use"])
            swaps = [Swap(*swap) for swap in self._swap["functions"]]
            swapper.install(swaps)
            if args:
                swapper.construct_again(swaps, args[0])
