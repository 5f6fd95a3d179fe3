"""The files that XGBoost, LightGBM and CatBoost save in formats of their own."""

import re
import struct
from pathlib import Path

from harness.models.boosters import BoosterVersions
from harness.models.reader import Facts, Name

SUFFIXES = {".bst", ".cb", ".cbm", ".json", ".lgb", ".model", ".txt", ".ubj", ".xgb"}

_CHUNK = 1 << 20
_XGBOOST = Name("xgboost.core", "Booster")
_OLD_XGBOOST = b"binf"
_OLD_VERSION = struct.Struct("<24xII")  # after that mark and five other fields
# How each file starts, and the class that loads it.
_KINDS = (
    (rb'\{\s*"learner"\s*:\s*\{\s*"attributes"|\{L\0{7}\x07learner|' + _OLD_XGBOOST, _XGBOOST),
    (rb"tree\r?\nversion=v\d", Name("lightgbm.basic", "Booster")),
    (rb"CBM1", Name("catboost.core", "CatBoost")),
)


def native_class(path: Path) -> Name | None:
    """Return the class that loads the file, or None if it is in no such format."""
    try:
        start = _start(path) if path.is_file() else b""
    except OSError:
        return None
    return next((name for mark, name in _KINDS if re.match(mark, start)), None)


def read_native_facts(path: Path, name: Name) -> Facts:
    facts = Facts(names={name: None})
    versions = BoosterVersions(facts.libraries)
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            versions.read(chunk)
    if (start := _start(path)).startswith(_OLD_XGBOOST) and len(start) >= _OLD_VERSION.size:
        facts.libraries["xgboost"] = "=={}.{}.*".format(*_OLD_VERSION.unpack_from(start))
    return facts


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(128)
