"""Let Python import the environment's modules without asking the supervisor.

Nothing there is redirected for reading, and asking would double the time of an import.
"""

import importlib.machinery
import io
import os
import sys
from typing import Any

from ..zones import Zones
from . import NO_FOLDER


def import_unsupervised(zones: Zones) -> None:
    importer = vars(sys.modules["_frozen_importlib_external"])
    posix = sys.modules[os.name]  # its functions have no stand-ins
    loader: Any = importlib.machinery.SourceFileLoader
    real_stat, real_data = importer["_path_stat"], loader.get_data

    def is_installed(path: Any) -> bool:
        return isinstance(path, str) and zones.is_installed(path)

    def stat(path: Any) -> Any:
        return posix.stat(path, dir_fd=NO_FOLDER) if is_installed(path) else real_stat(path)

    def get_data(own: Any, path: Any) -> Any:
        if not is_installed(path):
            return real_data(own, path)
        with io.FileIO(posix.open(path, os.O_RDONLY, dir_fd=NO_FOLDER)) as file:
            return file.read()

    importer["_path_stat"], loader.get_data = stat, get_data
