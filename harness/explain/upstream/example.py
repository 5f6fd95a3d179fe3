"""Write a small script that shows a change on made-up data, fit for a report upstream.

It takes from the user's code only names of scikit-learn's, numbers given as parameters, and the
kind of each input. No value, label, column name or size of their data reaches it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from harness.explain.lab import Setup
from harness.explain.proof import applied
from harness.explain.upstream.function import ChangedFunctions
from harness.explain.upstream.sides import DivergingCall
from harness.records import Run
from harness.running import Scenario

Described = Mapping[str, Any]  # see `probe.upstream.traits.describe`

_FILE = "_harness_example.py"


@dataclass(frozen=True)
class _Data:
    rows: int
    columns: int
    has_ties: bool = False


_ATTEMPTS = (_Data(60, 4), _Data(61, 4, has_ties=True), _Data(1003, 12), _Data(20, 30))


def example_script(sides: DivergingCall, located: ChangedFunctions) -> str:
    """Return a script that was seen to print other results on the two sides, or ""."""
    if "steps" not in located.new or located.new["model"] == {}:
        return ""
    for data in _ATTEMPTS:
        code = _ScriptWriter(data).script(sides, located.new)
        if code and _shows_the_change(code, sides, located):
            releases = f"scikit-learn {sides.old.release} and {sides.new.release}"
            return f"# Prints other results on {releases}.\n{code}"
    return ""


def _shows_the_change(code: str, sides: DivergingCall, located: ChangedFunctions) -> bool:
    """Where old code undoes the user's change, it must undo the script's too."""
    lab, root = sides.lab, sides.old.scenario.root
    scenario = Scenario(sides.old.scenario.name, root, _FILE, edits={_FILE: code})
    old, new = (Setup(scenario, side.environment) for side in (sides.old, sides.new))
    before, after = lab.run(old), lab.run(new)
    if not (before.status == after.status == "ok" and _print_otherwise(sides, before, after)):
        return False
    first = next(call.name for call in before.calls if call.subject == sides.call.subject)
    mended = applied(lab, new, [replace(move, first_call=first) for move in located.moves])
    if mended is None or mended == new:
        return True
    return lab.run(mended).status == "ok" and not _print_otherwise(sides, before, lab.run(mended))


def _print_otherwise(sides: DivergingCall, first: Run, second: Run) -> bool:
    return any(found.role == "printed" for found in sides.lab.comparer.differences(first, second))


class _ScriptWriter:
    def __init__(self, data: _Data) -> None:
        self._data = data
        self._imports = {"import numpy as np"}
        self._variables: dict[str, str] = {}  # the code that makes each

    def script(self, sides: DivergingCall, survey: Mapping[str, Any]) -> str:
        """Return the code, or "" if an argument cannot be made up."""
        lines = []
        if survey["model"] is None:
            self._imports.add(f"from {sides.call.module} import {sides.call.subject}")
        else:
            lines.append(f"model = {self._value('', survey['model'])}")
        for step in survey["steps"]:
            arguments = self._arguments(step["arguments"])
            if arguments is None:
                return ""
            callee = f"model.{step['method']}" if step["method"] else sides.call.subject
            lines.append(f"{callee}({arguments})")
        lines[-1:] = _printing(lines[-1], sides)
        imports = sorted(self._imports, key=lambda line: (line.startswith("from"), line))
        variables = [f"{name} = {code}" for name, code in self._variables.items()]
        setting = ["np.random.seed(0)", "rng = np.random.RandomState(0)", *variables]
        return "\n\n".join("\n".join(part) for part in (imports, setting, lines)) + "\n"

    def _arguments(self, arguments: list[Described]) -> str | None:
        spelled = []
        for position, argument in enumerate(arguments):
            code = self._value(argument["name"] or f"data{position}", argument["value"])
            if argument["is_keyword"]:
                spelled += [f"{argument['name']}={code}"] if code else []
            elif code:
                spelled.append(code)
            else:
                return None
        return ", ".join(spelled)

    def _value(self, name: str, value: Described) -> str:
        """Return code for the value, or "" if it has to be left out."""
        if "model" in value:
            self._imports.add(f"from {value['module']} import {value['model']}")
            # An array among the parameters has to fit the user's data, and so cannot be made up.
            plain = {key: each for key, each in value["parameters"].items() if "data" not in each}
            codes = {key: self._value(key, each) for key, each in plain.items()}
            passed = ", ".join(f"{key}={code}" for key, code in codes.items() if code)
            return f"{value['model']}({passed})"
        if "items" in value:
            items = ", ".join(self._value(name, item) for item in value["items"])
            comma = "," if len(value["items"]) == 1 else ""
            return f"({items}{comma})" if value["is_tuple"] else f"[{items}]"
        if "data" in value:
            self._variables.setdefault(name, self._made_up(name, value["data"]))
            return name
        return str(value.get("literal", ""))

    def _made_up(self, name: str, kind: Described) -> str:
        rows, traits = self._data.rows, kind["traits"]
        is_target = name.lower().startswith("y")
        shape = f"{rows}, {2 if is_target else self._data.columns}"
        shape = shape if kind["dimensions"] > 1 else str(rows)
        if name == "sample_weight":
            return f"rng.uniform(0.5, 2, {rows})"
        if kind["classes"] or kind["type"] in ("int", "bool", "str"):
            code = f"rng.randint({kind['classes'] or 10}, size=({shape}))"
            code = code.replace(f"({rows})", str(rows))
        else:
            code = f"rng.{'rand' if 'positive' in traits else 'randn'}({shape})"
            code += ".round(1)" if self._data.has_ties else ""
        if "missing" in traits:
            code = f"np.where(rng.rand({shape}) < 0.1, np.nan, {code})"
        if kind["type"] in ("float32", "bool"):
            code += f".astype({kind['type']!r})"
        if "sparse" in traits:
            self._imports.add("from scipy import sparse")
            code = f"sparse.csr_matrix({code} * (rng.rand({shape}) < 0.5))"
        return code


def _printing(call: str, sides: DivergingCall) -> list[str]:
    """Return the lines that make the last call and print what it gave."""
    if sides.call.method == "split":
        return [f"for train, test in {call}:", "    print(test)"]
    if sides.call.method not in ("fit", "partial_fit"):
        return [f"print({call})"]
    paths = (part.split("/")[:1] for part in sides.changed_parts(sides.old, sides.new) or ())
    names = dict.fromkeys(name for path in paths for name in path if name.isidentifier())
    # A tree prints as its address.
    shown = ["tree_.threshold" if name == "tree_" else name for name in list(names)[:3]]
    return [call, *(f"print(model.{name})" for name in shown)]
