"""Why a run that finished, and equals another, may still prove nothing."""

from harness.probe.capture import IN_WORKERS, WRITTEN
from harness.records import About, Run


def blind_spot(run: Run) -> str:
    """The reason, to follow the scenario's name; empty if there is none."""
    outer = [call for call in run.calls if call.parent is None]
    if outer and outer[-1].raised:
        return f"got no further than {outer[-1].name}, whose error it catches"
    has_recorded = any(about.role == "recorded" for about in run.about.values())
    if IN_WORKERS in run.omitted and not has_recorded:
        return "works in threads or workers, out of sight: have them return their results"
    if not any(_is_result(name, about) for name, about in run.about.items()):
        return "recorded nothing to compare: it has to use scikit-learn, or `record` a value"
    return ""


def _is_result(name: str, about: About) -> bool:
    if about.role == "printed":
        # A script that catches its own failure prints a message, and the same one every time.
        return about.type != "text" and not name.startswith(WRITTEN)
    return about.role not in ("data", "split", "diagnostic")
