"""The names that a model file may refer to without `--trust`.

The host applies this rule to the names in the file. The unpickler applies it again, to the name
and to the object behind it: libraries re-export functions that run commands and write files.
"""

import _compat_pickle
import re
from typing import Any, Tuple

_CLASS = r"_?[A-Z]\w*"
_MODEL_LIBRARIES = r"(catboost|category_encoders|feature_engine|imblearn|lightgbm|xgboost)(\.\w+)*"
_NUMPY_CORE = r"numpy\._?core"
_NUMPY_MATHS = rf"numpy|{_NUMPY_CORE}\.(umath|_multiarray_umath|fromnumeric)"
_STATISTICS = ("amax", "amin", "max", "mean", "median", "min", "nan_to_num", "ravel", "std", "sum")
# XGBoost's estimators keep these. Its checkpoint writes files, and is not among them.
_CALLBACKS = ("EarlyStopping", "EvaluationMonitor", "LearningRateScheduler")
# These fetch, write or run things, or bundle other libraries.
_NO_MODELS = r"(?!.*\.(_build_utils|conftest|datasets|externals|setup|tests|utils)\b)"

# Patterns for a module and a name in it. None of them lets a name have a dot.
_MODEL_PARTS = (
    (rf"sklearn{_NO_MODELS}(\.\w+)+", rf"{_CLASS}|__pyx_unpickle_\w+|newObj"),
    (r"sklearn\.metrics(\.\w+)*", r"\w+_(score|scorer|error|loss|deviance|kernel|distances)"),
    (r"sklearn\.feature_selection(\.\w+)?", r"chi2|[fr]_(classif|regression)|mutual_info_\w+"),
    (r"sklearn\.cluster\._kmeans", r"_kmeans_single_\w+"),
    (r"sklearn\.compose\._column_transformer", r"make_column_selector"),
    (r"sklearn\.feature_extraction\.text", r"strip_accents_\w+"),
    (r"sklearn\.preprocessing\._function_transformer", r"_identity"),
    (r"sklearn\.utils(\._bunch)?", r"Bunch"),
    (r"sklearn\.utils\.(deprecation|fixes)", r"DeprecationDict|MaskedArray|loguniform"),
    (r"sklearn\.utils\._metadata_requests", _CLASS),
    (r"sklearn\.utils\.validation", r"check_array"),
    (r"_loss", r"Cy\w+|__pyx_unpickle_Cy\w+"),  # how some releases name sklearn._loss._loss
    (_MODEL_LIBRARIES, _CLASS),
)
_DATA = (
    ("builtins", r"bool|bytearray|bytes|complex|dict|float|frozenset|int|list|object|range"),
    ("builtins", r"set|slice|str|tuple|(Deprecation|Future)Warning"),
    ("_codecs", r"encode"),
    ("collections", r"Counter|OrderedDict|defaultdict|deque"),
    ("copyreg", r"_reconstructor|__newobj__|__newobj_ex__"),
    ("datetime", r"date|datetime|time|timedelta|timezone"),
    ("decimal", r"Decimal"),
    ("functools", r"partial"),
    ("re", r"_compile"),
    (r"dill\._?dill", r"_create_array|_load_type"),  # the name of that type is checked in turn
    (r"(sklearn\.externals\.)?joblib\.numpy_pickle(_compat)?", r"(Numpy|Z?ND)ArrayWrapper"),
    ("numpy", r"dtype|matrix|ndarray|recarray|record|vectorize"),
    (rf"{_NUMPY_CORE}\.multiarray", r"_reconstruct|scalar"),
    (rf"{_NUMPY_CORE}\.numeric", r"_frombuffer"),
    (rf"{_NUMPY_CORE}\._internal", r"_convert_to_stringdtype_kwargs"),
    (_NUMPY_CORE, r"_ufunc_reconstruct"),  # takes a name, which is checked like any other
    (r"numpy\.matrixlib\.defmatrix", r"matrix"),
    (r"numpy\.ma(\.core)?", r"MaskedArray|MaskedConstant|_mareconstruct"),
    (r"numpy\.random(\.\w+)?", r"__(RandomState|randomstate|generator|bit_generator)_ctor"),
    (r"numpy\.random(\.\w+)?", r"MT19937|PCG64(DXSM)?|Philox|SFC64|(__pyx_unpickle_)?SeedSequence"),
    (r"scipy\.sparse(\.\w+)?", r"(bsr|coo|csc|csr|dia|dok|lil)_(array|matrix)"),
    (r"scipy\.interpolate(\.\w+)?", r"_?BSpline|interp1d"),
    (r"scipy\.special(\.\w+)?", r"expit|logit"),
    (r"scipy\.stats(\.\w+)?", r"[a-z0-9_]+_gen|rv_(\w+_)?frozen"),
    (r"pandas(\.core\.(frame|series))?", r"DataFrame|Series"),
    (r"pandas(\.core\.indexes\.\w+)?", r"([A-Z]\w*)?Index|_new_\w*Index|FrozenList"),
    (r"pandas(\.arrays|\.core\.(arrays|dtypes)(\.\w+)*)?", r"Categorical|[A-Z]\w*(Array|Dtype)"),
    (r"pandas\.core\.internals(\.\w+)?", r"(Single)?BlockManager|new_block"),
    (r"pandas\._libs\.\w+", r"_unpickle_block|__pyx_unpickle_NDArrayBacked"),
    (
        r"pandas(\._libs\.\w+(\.\w+)?)?",
        r"NA|Timestamp|_(nat|timedelta)_unpickle|_unpickle_timestamp",
    ),
)


# A method is pickled with this. It is allowed for those of a scipy.stats distribution, and for
# those that a migrated XGBoost model hands on, none of which touches a file.
GETATTR = ("builtins", "getattr")
XGBOOST_METHODS = (
    "apply",
    "evals_result",
    "get_booster",
    "get_num_boosting_rounds",
    "get_xgb_params",
)


def modern_name(module: str, name: str) -> Tuple[str, str]:
    """Protocols up to 2 spell the standard library as Python 2 did."""
    renamed = (_compat_pickle.IMPORT_MAPPING.get(module, module), name)
    return _compat_pickle.NAME_MAPPING.get((module, name), renamed)


def is_of_library(module: str) -> bool:
    return bool(re.fullmatch(rf"sklearn(\.\w+)*|{_MODEL_LIBRARIES}", str(module)))


def is_model_part(module: str, name: str) -> bool:
    return _matches(_MODEL_PARTS, module, name)


def is_allowed_name(module: str, name: str) -> bool:
    return is_model_part(module, name) or _matches(_DATA, module, name) or _is_maths(module, name)


def is_allowed_object(module: str, name: str, found: Any) -> bool:
    """Whether what an allowed name led to is what the name promised."""
    if not is_model_part(module, name):
        # These names are spelled out, or narrow enough that only their library's own can match.
        return True
    home = getattr(found, "__module__", None) or ""
    if re.fullmatch(_MODEL_LIBRARIES, home):
        is_part = name == "Booster" or (home == "xgboost.callback" and name in _CALLBACKS)
        return isinstance(found, type) and (hasattr(found, "fit") or is_part)
    if re.fullmatch(_CLASS, name) and not isinstance(found, type):
        return False
    return is_model_part(home, getattr(found, "__name__", ""))


def _matches(rules: Tuple[Tuple[str, str], ...], module: str, name: str) -> bool:
    return any(re.fullmatch(where, module) and re.fullmatch(what, name) for where, what in rules)


def _is_maths(module: str, name: str) -> bool:
    if not re.fullmatch(_NUMPY_MATHS, module):
        return False
    import numpy as np

    found = vars(np).get(name)
    is_scalar_type = isinstance(found, type) and issubclass(found, np.generic)
    return name in _STATISTICS or is_scalar_type or isinstance(found, np.ufunc)
