# The host reads these in a run's `omitted`: what was not seen is not ruled out.
CUT_SHORT = "Inside {}, later calls were recorded only by its results."
IN_WORKERS = "Calls in other threads or processes were not recorded."

WRITTEN = "written@"  # starts the name of a value that was read from a file that the script wrote
