"""Run one of the atlas's scripts, which import their data from `atlas_data`.

The data lives in the probe so that a worker builds it once, ahead of hundreds of scripts.
"""

import sys
from typing import Any, Dict

from ...observing.capture.recorder import Recorder
from .. import script
from . import data


def run(job: Dict[str, Any], recorder: Recorder) -> None:
    sys.modules["atlas_data"] = data
    script.run(job, recorder)
