"""The modules that code has to import if it is to have results to compare."""

from harness.releases.release import NUMERIC

COMPUTING = NUMERIC | {
    *("sklearn", "imblearn", "joblib", "mlxtend", "seaborn", "skimage", "skops", "skopt"),
    "statsmodels",
}
