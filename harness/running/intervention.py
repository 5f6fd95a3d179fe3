"""What makes a run an experiment."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Intervention:
    """What makes a run an experiment."""

    # Other defaults: the module, the class or function, the parameter, and the value.
    defaults: tuple[tuple[str, str, str, Any], ...] = ()
    transplants: Mapping[str, Any] = field(default_factory=dict)  # call: an exported output
    export_outputs: tuple[str, ...] = ()
    export_inputs: tuple[str, ...] = ()  # the run stops as it reaches the last of these calls
    trace: bool = False  # look further inside calls, with parallel work in sequence
    watch: bool = False  # the code calls the functions of `probe.observing.capture.sightings`
    reseed: int = 0  # added to every seed
    upstream: Mapping[str, Any] = field(default_factory=dict)  # see `probe.upstream`
    repeat: int = 0  # a repeated run never stands in for another
    reuses_fits: bool = False  # see `probe.observing.capture.fits`

    @property
    def skews_sizes(self) -> bool:
        """Whether objects and pickles seem larger than they are: see `boundary/sizes.py`."""
        return self.repeat % 2 == 1

    def as_job(self) -> dict[str, Any]:
        """Return the fields of the probe's job that carry it out."""
        return vars(self) | {
            "skews_sizes": self.skews_sizes,
            "regions": replace(self, reuses_fits=False) == Intervention(),
            # The first repeat is made only where something differs, so a search is likely next.
            "stores_fits": self.reuses_fits or self.repeat == 1,
        }
