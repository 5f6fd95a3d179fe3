"""Whether a scenario has any data of the user's at all."""

import functools
import re
from collections.abc import Sequence

from harness.records import About, Run, key_of
from harness.report.values import flatten

# These give scikit-learn's own data, or make some up. `load_files` and the like read the user's.
_PUBLIC_SOURCE = re.compile(r"make_|load_(?!files|svmlight)|fetch_(?!file)")


def is_public_source(name: str, about: About) -> bool:
    return about.role == "data" and bool(_PUBLIC_SOURCE.match(key_of(name, about).maker))


class RunFacts:
    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = runs
        has_read = any(run.reading and run.reading.files for run in runs)
        has_source = any(is_public_source(*each) for run in runs for each in run.about.items())
        is_watched = all(run.reading and run.reading.is_complete for run in runs if run.values)
        self.is_public = has_source and is_watched and not has_read
        """Whether it took its data from scikit-learn, and read none from anywhere else."""

    @functools.cached_property
    def public_texts(self) -> set[str]:
        """The strings that scikit-learn's own data sets hold."""
        return {
            str(item)
            for run in self._runs
            for name, about in run.about.items()
            if about.type == "str" and is_public_source(name, about)
            for item in flatten(run.values[name])
        }
