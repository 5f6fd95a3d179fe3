"""Let Python import the environment's modules without asking the supervisor.

Nothing there is redirected for reading, and asking would double the time of an import. Where the
importer does have to ask, it asks again after a signal.
"""

import importlib.machinery
import io
import os
import sys
from typing import Any

from ..files import despite_signals
from ..zones import Zones
from .calls import NO_FOLDER


def import_unsupervised(zones: Zones) -> None:
    importer = vars(sys.modules["_frozen_importlib_external"])
    posix = sys.modules[os.name]  # its functions have no stand-ins
    loader: Any = importlib.machinery.SourceFileLoader
    real_stat, real_data = importer["_path_stat"], loader.get_data

    def is_installed(path: Any) -> bool:
        return isinstance(path, str) and zones.is_installed(path)

    def stat(path: Any) -> Any:
        if is_installed(path):
            return posix.stat(path, dir_fd=NO_FOLDER)
        return despite_signals(real_stat, path)

    def get_data(own: Any, path: Any) -> Any:
        if not is_installed(path):
            return real_data(own, path)
        with io.FileIO(posix.open(path, os.O_RDONLY, dir_fd=NO_FOLDER)) as file:
            return file.read()

    finder: Any = importlib.machinery.FileFinder
    real_listing = finder._fill_cache
    finder._fill_cache = lambda own: despite_signals(real_listing, own)
    importer["_path_stat"], loader.get_data = stat, get_data
