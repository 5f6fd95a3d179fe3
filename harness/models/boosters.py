"""Find the version that XGBoost, LightGBM or CatBoost wrote into a booster, as bytes pass by."""

import re

_OVERLAP = 200
# Protocol 0 writes a line break or a zero byte as an escape.
_BYTE = rb"(\\u00[0-9a-f]{2}|.)"
_XGBOOST_JSON = re.compile(rb'"version":\s*\[(\d+),\s*(\d+),\s*(\d+)\]')
_XGBOOST_BINARY_JSON = re.compile(
    rb"version\[#L(?:\\u0000|\0){7}\x03" + (rb"[iU]" + _BYTE) * 3, re.DOTALL
)
_LIGHTGBM = re.compile(rb"tree(?:\n|\\u000a)version=v(\d)")
# LightGBM records only the version of its format.
_LIGHTGBM_WRITERS = {2: "<2.3", 3: ">=2.3,<4", 4: ">=4"}
# CatBoost records the git tag that it was built from.
_CATBOOST = re.compile(rb"Git info:.{0,100}?Branch: tags/v(\d+(?:\.\d+)+)[^\d.]", re.DOTALL)


class BoosterVersions:
    """Puts a specifier for each library into `found`."""

    def __init__(self, found: dict[str, str]) -> None:
        self._found = found
        self._tail = b""
        self._newest: tuple[int, ...] = ()

    def read(self, chunk: bytes) -> None:
        data = self._tail + chunk
        self._tail = data[-_OVERLAP:]
        for version in _CATBOOST.findall(data):
            self._found["catboost"] = f"=={version.decode()}"
        if b"version" not in data:
            return
        versions = [tuple(map(int, parts)) for parts in _XGBOOST_JSON.findall(data)]
        versions += [tuple(map(_byte, parts)) for parts in _XGBOOST_BINARY_JSON.findall(data)]
        if versions:
            self._newest = max(self._newest, *versions)
            # Only three numbers are recorded, and some versions exist only as `.post0`.
            self._found["xgboost"] = "=={}.{}.{}.*".format(*self._newest)
        for number in map(int, _LIGHTGBM.findall(data)):
            self._found["lightgbm"] = _LIGHTGBM_WRITERS.get(number, f">={number}")


def _byte(written: bytes) -> int:
    return written[0] if len(written) == 1 else int(written[2:], 16)
