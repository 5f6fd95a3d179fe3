"""Hooks on scikit-learn, which tell where two runs part. `boundary` sees what leaves a run."""

# The host reads these in a run's `omitted`: what was not seen is not ruled out.
CUT_SHORT = "Inside {}, later calls were recorded only by its results."
IN_WORKERS = "Calls in other threads or processes were not recorded."
LARGE_VARIABLES = "Large variables were compared by some rows and by their totals."
TOO_MANY_VARIABLES = "Of several hundred variables, only the last ones were compared."
