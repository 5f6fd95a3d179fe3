"""What the experiments know of a change, in the terms that a changelog uses."""

from dataclasses import dataclass, field
from typing import Any

from harness.explain.upstream.function import Located
from harness.explain.upstream.sides import Sides
from harness.probe.upstream.releases import short_name
from harness.probe.upstream.search import is_plumbing


@dataclass(frozen=True)
class Clues:
    subject: str  # the class or function that was called
    within: str = ""  # the one that called it for the user, as `train_test_split` does a splitter
    package: str = ""  # "linear_model"
    methods: frozenset[str] = frozenset()  # the one that diverges, and the fit before it
    ran: frozenset[str] = frozenset()  # the classes, functions and methods that had a part
    functions: tuple[str, ...] = ()  # where the change lies: "module:qualified name"
    callers: frozenset[str] = frozenset()  # the classes and functions on the way there
    heirs: frozenset[str] = frozenset()  # the classes that inherit the changed methods
    changed_code: str = ""  # the edits to those functions that make the change
    idle_code: str = ""  # their other edits
    parameters: dict[str, Any] = field(default_factory=dict)  # in effect
    options: dict[str, list[str]] = field(default_factory=dict)  # each one's documented values
    # The parameters and arguments that the user passed; None for a value that is not recorded.
    given: dict[str, Any] = field(default_factory=dict)
    traits: frozenset[str] | None = None  # of the inputs, such as "sparse"; None if not known
    attributes: frozenset[str] = frozenset()  # the parts of the result that changed
    symptoms: frozenset[str] | None = None  # how they did, such as "shape"; None if not known
    # For each parameter or trait that was taken away in turn, whether the change went with it.
    needs: dict[str, bool] = field(default_factory=dict)

    def is_option(self, name: str) -> bool:
        """Whether the user gave the parameter one of its documented words."""
        return self.given.get(name) in self.options.get(name, ())


def gather(sides: Sides, located: Located, within: str) -> Clues:
    steps = sides.steps_on(sides.new)
    module, subject = sides.call.api
    ran = [name for survey in (located.old, located.new) for name in survey.get("ran", ())]
    ran += [call["name"] for call in located.new.get("compiled", ())]
    arguments = [a for step in located.new.get("steps", ()) for a in step["arguments"]]
    passed = {a["name"] for a in arguments if a["value"] != {"literal": "None"}}
    given = {name: value for step in steps for name, value in step.given.items()}
    parts = sides.changed_parts(sides.old, sides.new) or ()
    return Clues(
        subject=subject,
        within=within,
        package=module.partition(".")[2].partition(".")[0],
        methods=frozenset(step.method for step in steps),
        ran=_names([n for n in ran if not is_plumbing(n)]) | set(located.new.get("classes", ())),
        functions=located.functions,
        callers=_names([c for function in located.functions for c in _callers(located, function)]),
        heirs=_heirs(located),
        changed_code=_lines(located, "changed_lines") + _lines(located, "helper_lines"),
        idle_code=_lines(located, "idle_lines"),
        parameters={name: value for step in steps for name, value in step.in_effect.items()},
        options=located.new.get("options", {}),
        given=dict.fromkeys(passed) | given,
        traits=_traits(arguments) if located.new else None,
        attributes=frozenset(part.partition("/")[0] for part in parts),
        symptoms=frozenset(located.new["symptoms"]) if "symptoms" in located.new else None,
        needs=located.new.get("needs", {}),
    )


def _names(functions: list[str]) -> frozenset[str]:
    return frozenset(part for name in functions for part in short_name(name).split("."))


def _lines(located: Located, key: str) -> str:
    return "".join(f"{line}\n" for line in located.new.get(key, ())) if located.moves else ""


def _heirs(located: Located) -> frozenset[str]:
    """The nearest method on the way to the change says which classes share it."""
    owners = set()
    # Where the change was not found, it may lie in any function that differs.
    for function in located.functions or located.new.get("differing", ()):
        classes = [short_name(name).rpartition(".")[0] for name in _callers(located, function)]
        owners.update([name for name in classes if name in located.new["bases"]][-1:])
    bases: dict[str, list[str]] = located.new.get("bases", {})
    return frozenset(name for name in bases if owners & {*bases[name]})


def _callers(located: Located, function: str) -> list[str]:
    compiled = (call["callers"] for call in located.new["compiled"] if call["name"] == function)
    return [*located.new["ran"].get(function, next(compiled, [])), function]


def _traits(arguments: list[dict[str, Any]]) -> frozenset[str]:
    traits: set[str] = set()
    for argument in arguments:
        data = argument["value"].get("data")
        if data is None:
            continue
        traits.update(data["traits"], [data["type"]])
        if argument["name"] in ("y", "Y", "y_true"):
            traits.add({2: "binary", 3: "multiclass"}.get(data["classes"], "continuous"))
            if data["dimensions"] > 1:
                traits.add("multioutput")
        elif argument["name"] == "sample_weight":
            traits.add("sample_weight")
    return frozenset(traits)
