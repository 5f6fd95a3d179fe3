"""Reading shell lines, Makefiles and DVC pipelines, without running any of them."""

from harness.project.commands.console_scripts import console_scripts
from harness.project.commands.dvc import Stage, read_stages
from harness.project.commands.reach import Reach, find_module, module_by_itself, reach_of

__all__ = [
    "Reach",
    "Stage",
    "console_scripts",
    "find_module",
    "module_by_itself",
    "reach_of",
    "read_stages",
]
