"""Watching what the code does, without changing it."""

# In a run's `omitted`, with a call's name. The host reads it: what was not seen is not ruled out.
CUT_SHORT = "Inside {}, later calls were recorded only by its results."
