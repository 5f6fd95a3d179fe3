"""One recorder for each part of a session, and a test's record joined from those that it uses."""

import contextlib
import sys
from types import FrameType
from typing import Any, Dict, Iterator, List, Optional, Sequence

from ... import job as running
from ...observing.capture.recorder import Recorder
from ...places import Place, Places

# These make up their own data, and other data on each release.
_DRIVERS = ("sklearn.utils.estimator_checks", "hypothesis.core")
_LISTS = ("calls", "warnings", "omitted", "unseen")


class _SuitePlaces(Places):
    part = ""

    def here(self) -> Optional[Place]:
        """A call with no place is not recorded."""
        frame: Optional[FrameType] = sys._getframe(1)
        while frame is not None:
            if frame.f_globals.get("__name__") in _DRIVERS:
                return None
            frame = frame.f_back
        return super().here()

    def label(self, place: Place) -> str:
        """A line that a shared fixture also runs has the same name whichever test ran first."""
        return f"{place[0]}:{place[1]}" + (f"~{self.part}" if self.part else "")


class Part:
    """An import, the set-up of a shared fixture, or a test."""

    def __init__(self, recorder: Recorder, label: str) -> None:
        self.recorder = recorder
        self.label = label
        self.record: Optional[Dict[str, Any]] = None


class Recordings:
    def __init__(self, job: Dict[str, Any], first: Recorder) -> None:
        self._job = job
        self._first = first  # goes on taking what is printed, which is no result of a test's
        self._places = _SuitePlaces(job["root"], job["path"], job["original_lines"])
        self.current = self.part("conftest")
        self._switch(self.current)

    def part(self, label: str) -> Part:
        # The first recorder's interventions are in place already, and must not be made again.
        recorder = Recorder(dict(self._job, watch=False, defaults=[], reseed=0))
        recorder.places = self._places
        recorder.origins = self._first.origins
        recorder.interventions = self._first.interventions
        return Part(recorder, label)

    @contextlib.contextmanager
    def into(self, part: Part) -> Iterator[None]:
        before = self.current
        self._switch(part)
        try:
            yield
        finally:
            self._switch(before)

    def join(self, parts: Sequence[Part]) -> Dict[str, Any]:
        joined: Dict[str, Any] = {"values": {}, "about": {}, **{key: [] for key in _LISTS}}
        for part in parts:
            if part.record is None:
                with self.into(part):
                    part.record = part.recorder.finish()
            for key in ("values", "about"):
                joined[key].update(part.record[key])
            for key in _LISTS:
                joined[key] += part.record[key]
        joined["calls"] = _without_other_fits(joined["calls"])
        return joined

    def _switch(self, part: Part) -> None:
        self.current, self._places.part = part, part.label
        running.report_to(part.recorder)


def _without_other_fits(calls: List[Dict[str, Any]]) -> List[Dict[str, Any]]:
    """Another test may have fitted a shared estimator, and its calls are not in this record."""
    known = {None, *(call["name"] for call in calls)}
    return [c if c.get("fitted_by") in known else dict(c, fitted_by=None) for c in calls]
