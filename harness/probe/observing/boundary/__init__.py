"""All that leaves a script's process: its streams, files and figures, and the errors it catches."""

from typing import Any, Dict

from ..capture.recorder import Recorder
from ..steady.machine import Machine
from . import program, sizes, skipped, sources, variables
from .figures import Figures
from .files import Files
from .streams import Streams


class Boundary:
    """Made just before the script starts."""

    def __init__(self, job: Dict[str, Any], recorder: Recorder) -> None:
        self._recorder = recorder
        self._is_notebook = job["cells"] is not None
        self.program = program.watch(recorder)
        self._streams = Streams(recorder)
        self._figures = Figures(recorder)
        self.files = Files(job, recorder, self._figures, self.program)
        sources.watch(recorder)
        sizes.watch(recorder, skewed=job["skews_sizes"])
        Machine(job, recorder)

    def close(self, has_finished: bool, folder: str) -> None:
        """Record what is known without reading a file. `folder` is the job's."""
        with self._recorder.inspect():
            if self._is_notebook:
                self._figures.note_open()
            if has_finished:
                variables.record(self.program, self._recorder)
        with self._recorder.inspect():
            for gap in skipped.gaps(self.program, self._recorder) if has_finished else ():
                self._recorder.values.miss(gap)
        self._streams.save(folder)

    def find_files(self) -> bool:
        """Return whether the run created, changed or deleted any."""
        return self.files.find()

    def read_files(self) -> None:
        self.files.read()
