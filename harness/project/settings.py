"""The `[tool.harness]` table of pyproject.toml."""

import sys
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from harness.errors import UsageError
from harness.project.reading import lookup, read_pyproject_in

# The upper bound rejects TOML's `inf`; any bound rejects `nan`.
_Tolerance = Annotated[float, msgspec.Meta(ge=0, le=sys.float_info.max)]
_Seconds = Annotated[float, msgspec.Meta(gt=0, le=sys.float_info.max)]
_Text = Annotated[str, msgspec.Meta(min_length=1)]
_Table = TypeVar("_Table", bound=msgspec.Struct)


class ToleranceSetting(msgspec.Struct, frozen=True):
    """How far the values that match a glob may move. None keeps the default."""

    relative: _Tolerance | None = None
    absolute: _Tolerance | None = None
    ignore: bool = False


class Settings(msgspec.Struct, frozen=True, rename="kebab"):
    """Paths and globs are relative to the project's root."""

    paths: list[_Text] = msgspec.field(default_factory=list)
    modules: list[_Text] = msgspec.field(default_factory=list)
    commands: list[_Text] = msgspec.field(default_factory=list)
    found: bool = False  # `init` chose those, so one that cannot run on the baseline is left out
    independent: bool = False  # no script is run after another whose files it reads
    releases: _Text | None = None
    out: _Text | None = None
    jobs: Annotated[int, msgspec.Meta(ge=1)] | None = None
    timeout: _Seconds | None = None
    explain: bool = True
    explain_budget: _Seconds | None = None
    seeds: Annotated[int, msgspec.Meta(ge=0, le=1000)] | None = None
    with_: list[_Text] = msgspec.field(default_factory=list, name="with")
    from_: _Text | None = msgspec.field(default=None, name="from")
    exclude: list[_Text] = msgspec.field(default_factory=list)
    tolerances: dict[str, ToleranceSetting] = msgspec.field(default_factory=dict)
    inputs: dict[str, list[_Text]] = msgspec.field(default_factory=dict)
    fail_on_deprecation: bool = False
    release_day: bool = False
    allow_writes: bool = False
    allow_network: bool = False
    include_data: bool = False
    models: list[_Text] = msgspec.field(default_factory=list)
    data: _Text | None = None  # rows for the saved models


_EXAMPLES = {
    "paths": '["train.py"]',
    "modules": '["shop.train"]',
    "commands": '["make train"]',
    "found": "true",
    "independent": "true",
    "releases": '"0.22,1.2..1.6"',
    "out": '"results"',
    "jobs": "4",
    "timeout": "600",
    "explain": "false",
    "explain-budget": "120",
    "seeds": "20",
    "with": '["xgboost"]',
    "from": '"requirements.txt"',
    "exclude": '["data/raw"]',
    "tolerances": '{ "*.coef_" = 1e-4 }',
    "inputs": '{ "train.py" = ["data/*.csv"] }',
    "fail-on-deprecation": "true",
    "release-day": "true",
    "allow-writes": "true",
    "allow-network": "true",
    "include-data": "true",
    "models": '["models/churn.joblib"]',
    "data": '"data/sample.csv"',
    "relative": "1e-4",
    "absolute": "1e-8",
    "ignore": "true",
}


def read_settings(root: Path) -> Settings:
    """Return the settings of the project at `root`, or the defaults if it has none."""
    path = root / "pyproject.toml"
    table = lookup(read_pyproject_in(root), "tool", "harness")
    if table is None:
        return Settings()
    if isinstance(tolerances := lookup(table, "tolerances"), dict):
        for glob, value in tolerances.items():
            tolerances[glob] = _convert(
                value if isinstance(value, dict) else {"relative": value},
                ToleranceSetting,
                f'{path}: [tool.harness.tolerances."{glob}"]',
            )
    return _convert(table, Settings, f"{path}: [tool.harness]")


def _convert(table: Any, kind: type[_Table], where: str) -> _Table:
    if not isinstance(table, dict):
        raise UsageError(f"{where} must be a table of settings, not {table!r}.")
    types = {field.encode_name: field.type for field in msgspec.structs.fields(kind)}
    for key, value in table.items():
        if key not in types:
            raise UsageError(f"{where} has no setting `{key}`. {_suggest(key, value, list(types))}")
        try:
            msgspec.convert(value, types[key])
        except msgspec.ValidationError as error:
            problem = str(error).replace(" | null", "").replace("`object`", "`table`")
            raise UsageError(
                f"{where} `{key}` cannot be {value!r}. {problem}. "
                f"For example: {key} = {_EXAMPLES[key]}"
            ) from error
    return msgspec.convert(table, kind)


def _suggest(key: str, value: object, known: list[str]) -> str:
    from difflib import get_close_matches

    if close := get_close_matches(key.lower(), known, n=1):
        return f"Did you mean `{close[0]}`?"
    if "relative" in known and not isinstance(value, str):
        return "Use relative, absolute or ignore, and put quotes around a name that has dots."
    return f"The settings are: {', '.join(known)}."
