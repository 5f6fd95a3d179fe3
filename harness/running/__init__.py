"""Run a scenario in an environment, and bring back its record."""

from harness.running.runner import Runner
from harness.running.scenario import Intervention, Outcome, Pin, Scenario
from harness.running.scripts import script_scenario

__all__ = ["Intervention", "Outcome", "Pin", "Runner", "Scenario", "script_scenario"]
