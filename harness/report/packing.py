"""Format 2: the document of format 1, without what each run repeats of the run before it.

Nothing is lost. A run keeps its outputs, scores and predicted labels, so that they can be read
without unpacking. Its other entries are left out where the run before has the same, and `repeats`
says where they go. The parameters in effect, which are most of what sets two releases' calls apart,
are listed once for the scenario. Saved models with one verdict on several releases share an entry.
"""

from itertools import groupby
from typing import Annotated, Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from harness.records import Run, ScenarioResult, key_of

Plain = dict[str, Any]  # a record as JSON has it
Repeat = tuple[int, int, int]  # where it goes, where the run before has it, and how many entries

_MAPPINGS = ("values", "about")
_LISTS = ("calls", "regions")


class BadRepeatError(ValueError):
    pass


class _RunOutline(Struct):
    values: dict[str, Any] = {}
    about: dict[str, Any] = {}
    calls: list[dict[str, Any]] = []
    in_effect: list[Annotated[int, msgspec.Meta(ge=0)]] = []  # for each call, in `parameters`
    regions: list[Any] = []
    repeats: dict[str, list[Repeat]] = {}


class _Loads(Struct):
    loaded_on: list[str]


class _ScenarioOutline(Struct):
    runs: list[_RunOutline] = []
    parameters: list[Any] = []
    saved_models: list[_Loads] = []


class _Outline(Struct):
    """What `unpack` relies on. The rest is checked once the document is whole."""

    scenarios: list[_ScenarioOutline]


def pack(scenario: ScenarioResult) -> Plain:
    runs = []
    parameters: dict[bytes, int] = {}
    before: dict[str, list[bytes]] = {}
    for run in scenario.runs:
        packed: Plain = asdict(run) | {"repeats": {}}
        packed["calls"] = [replace(call, in_effect={}) for call in run.calls]
        packed["in_effect"] = [
            parameters.setdefault(msgspec.json.encode(call.in_effect), len(parameters))
            for call in run.calls
        ]
        for field in (*_MAPPINGS, *_LISTS):
            _leave_out_repeats(run, packed, field, before)
        runs.append(packed)
    return asdict(scenario) | {
        "runs": runs,
        "parameters": [msgspec.Raw(text) for text in parameters],
        "saved_models": _pack_saved_models(scenario),
    }


def unpack(document: Plain) -> None:
    """Put back all that `pack` left out.

    Raises:
        ValidationError: The document is not laid out as `pack` does it.
        BadRepeatError: A repeat refers to what is not there.
    """
    msgspec.convert(document, _Outline)
    for scenario in document["scenarios"]:
        before: dict[str, list[Any]] = {}
        for run in scenario.get("runs", []):
            repeats = run.pop("repeats", {})
            for field in (*_MAPPINGS, *_LISTS):
                entries = _with_repeats(
                    _entries(run, field), before.get(field, []), repeats.get(field, [])
                )
                run[field] = dict(entries) if field in _MAPPINGS else entries
                if entries:
                    before[field] = entries
            _restore_parameters(run, scenario.get("parameters", []))
        scenario["saved_models"] = [
            loads | {"loaded_on": release}
            for loads in scenario.get("saved_models", [])
            for release in loads["loaded_on"]
        ]


def _entries(run: Plain, field: str) -> list[Any]:
    return list(run.get(field, {}).items() if field in _MAPPINGS else run.get(field, []))


def _leave_out_repeats(run: Run, packed: Plain, field: str, before: dict[str, list[bytes]]) -> None:
    entries = _entries(packed, field)
    encoded = [msgspec.json.encode(entry) for entry in entries]
    sources = {text: at for at, text in enumerate(before.get(field, []))}
    own: list[Any] = []
    repeats: list[Repeat] = []
    for at, (entry, text) in enumerate(zip(entries, encoded, strict=True)):
        if text not in sources or (field == "values" and _stays(run, entry[0])):
            own.append(entry)
        else:
            _add_repeat(repeats, at, sources.pop(text))
    packed[field] = dict(own) if field in _MAPPINGS else own
    if repeats:
        packed["repeats"][field] = repeats
    if entries:  # a run that failed at once does not end the sharing
        before[field] = encoded


def _stays(run: Run, name: str) -> bool:
    about = run.about.get(name)
    if about is None:
        return True
    key = key_of(name, about)
    if (key.is_output and key.channel != "variable") or key.part.startswith("in_effect/"):
        return True
    return about.role in ("score", "labels", "clusters") and not key.inner_calls


def _add_repeat(repeats: list[Repeat], at: int, source: int) -> None:
    if repeats:
        start, source_start, length = repeats[-1]
        if (at, source) == (start + length, source_start + length):
            repeats[-1] = start, source_start, length + 1
            return
    repeats.append((at, source, 1))


def _with_repeats(own: list[Any], before: list[Any], repeats: list[Repeat]) -> list[Any]:
    # Each entry is repeated at most once, so a small file cannot unpack into a vast one.
    if sum(length for _, _, length in repeats) > len(before):
        raise BadRepeatError("a run repeats more than the run before it has")
    entries: list[Any] = []
    taken = 0
    for at, source, length in repeats:
        wanted = at - len(entries)
        if not (0 <= wanted <= len(own) - taken and 0 <= source < source + length <= len(before)):
            raise BadRepeatError("a run repeats entries that the run before it does not have")
        entries += own[taken : taken + wanted] + before[source : source + length]
        taken += wanted
    return entries + own[taken:]


def _restore_parameters(run: Plain, parameters: list[Any]) -> None:
    positions = run.pop("in_effect", [])
    if len(positions) != len(run["calls"]) or max(positions, default=-1) >= len(parameters):
        raise BadRepeatError("a run's calls refer to parameters that are not there")
    pairs = zip(run["calls"], positions, strict=True)
    run["calls"] = [call | {"in_effect": parameters[position]} for call, position in pairs]


def _pack_saved_models(scenario: ScenarioResult) -> list[Plain]:
    return [
        asdict(shared) | {"loaded_on": [cell.loaded_on for cell in alike]}
        for shared, alike in groupby(scenario.saved_models, lambda c: replace(c, loaded_on=""))
    ]
