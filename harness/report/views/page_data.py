"""What the page's script needs to open a cell or compare two releases of one scenario.

Whatever releases have in common is stored once, in a pool, and referred to by position.
"""

import shlex
from collections import defaultdict
from typing import Any

import msgspec

from harness.records import Place, Run
from harness.releases.spec import exact_spec
from harness.report.analysis import Analysis
from harness.report.analysis.history import History, trouble
from harness.report.analysis.standing import values_agree
from harness.report.analysis.states import WITH_RESULTS
from harness.report.values import is_nested, preview
from harness.report.views.page_changes import ChangeData
from harness.text import clip, printable

_MOST_VALUES = 300
_LONGEST_TEXT = 20_000


class _Pool:
    def __init__(self) -> None:
        self.positions: dict[bytes, int] = {}

    def add(self, item: object) -> int:
        return self.positions.setdefault(msgspec.json.encode(item), len(self.positions))


def page_json(analysis: Analysis, preview_items: int) -> tuple[dict[str, str], str]:
    """Each scenario's data by slug, and what they share."""
    environments, changes = _Pool(), ChangeData(analysis)
    scenarios = {
        history.slug: _embedded(_runs(history, environments, preview_items) | changes.of(history))
        for history in analysis.histories
    }
    patched_on = analysis.target.new if analysis.target and analysis.target.patched_with else None
    pooled = [msgspec.Raw(item) for item in environments.positions]
    return scenarios, _embedded(
        {"environments": pooled, "patchedOn": patched_on, **changes.shared()}
    )


def _runs(history: History, environments: _Pool, preview_items: int) -> dict[str, Any]:
    pool, command = _Pool(), history.scenario.command
    runs = list(history.runs.values())
    names = list(dict.fromkeys(name for run in runs for name in run.values))
    own = {name for run in runs for name, about in run.about.items() if about.role == "recorded"}
    names.sort(key=lambda name: (name not in history.moved, name not in own, is_nested(name)))
    labels = {run.release: stretch.label for stretch in history.stretches for run in stretch.runs}
    return {
        "name": history.scenario.name,
        "command": _around_releases(command),
        "commandNamesSides": command[1:2] == ["upgrade"] or bool({"--to", "--base"} & set(command)),
        "runs": [{"label": labels[run.release], **_run(run, pool, environments)} for run in runs],
        "values": [_value(name, history, pool, preview_items) for name in names[:_MOST_VALUES]],
        "parameters": _parameters(runs, pool),
        "more": max(0, len(names) - _MOST_VALUES),
        "pool": [msgspec.Raw(item) for item in pool.positions],
    }


def _embedded(data: object) -> str:
    """JSON that is safe inside a script element."""
    return msgspec.json.encode(data).decode().replace("<", "\\u003c")


def _around_releases(command: list[str]) -> list[str]:
    """The words before and after the `-r` option: what follows `--` belongs to the script."""
    split = command.index("--") if "--" in command else len(command)
    return [shlex.join(command[:split]), shlex.join(command[split:])]


def _run(run: Run, pool: _Pool, environments: _Pool) -> dict[str, Any]:
    warnings = [
        f"{warning.place or ''} {warning.category}: {warning.message}".strip()
        for warning in run.warnings
    ]
    texts = {
        "warnings": "\n\n".join(warnings),
        "traceback": run.error.traceback if run.error else "",
        "output": run.output,
        "omitted": "\n".join(run.omitted),
    }
    words = {
        "release": run.release,
        "exact": exact_spec(run.release) if exact_spec(run.release) != run.release else "",
        "trouble": trouble(run),
    }
    packages = {"python": run.python, **run.packages} if run.python else {}
    return {
        **{key: word for key, word in words.items() if word},
        **{key: pool.add(_bounded(text)) for key, text in texts.items() if text},
        "environment": environments.add(packages),
    }


def _bounded(text: str) -> str:
    """A traceback ends on its error, and so it is the middle that goes."""
    if len(text) > _LONGEST_TEXT:
        text = f"{text[: _LONGEST_TEXT // 2]}\n…\n{text[-_LONGEST_TEXT // 2 :]}"
    return printable(text)


def _value(name: str, history: History, pool: _Pool, preview_items: int) -> dict[str, Any]:
    """A value on every run. Runs with one group number agree within tolerance."""
    texts: list[int | None] = []
    groups: list[int | None] = []
    leaders: list[Run] = []
    seen: dict[bytes, tuple[int, int]] = {}
    role = ""
    has_gaps = any(comparison.gaps for comparison in history.scenario.comparisons)
    for stretch in history.stretches:
        # The comparison has found a stretch's results equal, and need not be made again.
        settled: int | None = None
        for run in stretch.runs:
            text = group = None
            if name in run.values:
                about = run.about.get(name)
                role = about.role if about else role
                key = msgspec.json.encode(run.values[name])
                if key not in seen:
                    shown = pool.add(printable(preview(run.values[name], about, preview_items)))
                    seen[key] = shown, _group(name, run, leaders) if settled is None else settled
                text, group = seen[key]
                is_compared = not has_gaps and stretch.state in WITH_RESULTS
                if is_compared and role != "diagnostic" and not is_nested(name):
                    settled = group
            texts.append(text)
            groups.append(group)
    caption = history.captions.get(name)
    return {
        "name": name,
        "note": role if caption in (None, name) else caption,
        "texts": texts,
        "groups": groups,
    }


def _group(name: str, run: Run, leaders: list[Run]) -> int:
    for index in reversed(range(len(leaders))):
        if values_agree(name, leaders[index], run):
            return index
    leaders.append(run)
    return len(leaders) - 1


def _parameters(runs: list[Run], pool: _Pool) -> list[dict[str, Any]]:
    """The parameters in effect that are not the same on every release that has them."""
    settings: dict[tuple[str, Place | None, str], dict[int, Any]] = defaultdict(dict)
    for index, run in enumerate(runs):
        for call in run.calls:
            for parameter, value in call.in_effect.items():
                settings[call.subject, call.configured_at, parameter].setdefault(index, value)
    rows = []
    for (subject, made_at, parameter), values in settings.items():
        present = list(values.values())
        if present.count(present[0]) < len(present):
            texts = [
                pool.add(clip(repr(values[index]), 200)) if index in values else None
                for index in range(len(runs))
            ]
            name = f"{subject}.{parameter}"
            rows.append({"name": name, "note": str(made_at or ""), "texts": texts, "groups": texts})
    return rows[:_MOST_VALUES]
