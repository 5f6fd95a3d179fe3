"""Find where each change happens and why, by experiment. Only this stage goes back to `running`."""

from harness.explain.explainer import explain
from harness.explain.timeline import Timeline

__all__ = ["Timeline", "explain"]
