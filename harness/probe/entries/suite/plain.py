"""Run the tests in a new interpreter, where nothing is hooked, seeded or imported ahead."""

import json
import os
import subprocess
import sys
from typing import Any, Dict

from ..script import run_earlier

# Loads this package alone: the probe around it stays out.
_START = """
import importlib, importlib.util, json, sys
job = json.load(sys.stdin)
sys.path[:] = job["sys_path"]
spec = importlib.util.spec_from_file_location("_harness_suite", job["package"])
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
importlib.import_module(spec.name + ".session").SuitePlugin(job).run()
"""


def run(job: Dict[str, Any], recorder: object) -> None:
    run_earlier(job)
    package = os.path.join(os.path.dirname(__file__), "__init__.py")
    told = json.dumps(dict(job, package=package, sys_path=sys.path))
    subprocess.run([sys.executable, "-c", _START], input=told.encode(), check=False)
