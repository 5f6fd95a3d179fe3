"""What an entry of the changelog is limited to, and whether that held in the call.

The rules speak of how changelogs are written. None knows any estimator or release.
"""

import operator
import re
from typing import Literal

from harness.explain.upstream.changelog import Entry
from harness.explain.upstream.clues import Clues
from harness.explain.upstream.phrases import GAVE_NAN, symptoms_in, traits_in
from harness.explain.upstream.scope import is_code
from harness.probe.capture.targets import FITS, METHODS

Condition = Literal[
    "chosen",  # a setting or kind of input that the script chose
    "mentioned",  # a default that holds, or a parameter that is passed: true of many calls
    "output",  # the method or fitted attribute that changed
    "symptom",  # the way in which it changed
    "doubtful",  # it seems not to hold, but the words allow another reading
    "unmet",
]

_BOUND = re.compile(r"\b(\w+) ?(>=?|<=?) ?(\d+(?:\.\d+)?)\b(?! ?\*)")
_ORDERS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
# As in: solver="sag" or "saga".
_SETTING = re.compile(
    r"""\b(\w+) ?==? ?["']?([\w.+-]*[\w+])["']?((?:(?:,| or| and)+ ["'][\w+-]+["'])*)"""
)
_QUOTED = re.compile(r"""["']([\w+-]+)["']""")
# As in "the ARPACK solver", whichever of the two words the parameter has.
_SOLVER = re.compile(r"([\w+-]+) (?:solver|algorithm)")
_EVEN_WITHOUT = re.compile(r"\b(?:even|also|and|or) (?:(?:when|if) not?|without)\b[^.,]*")
_SETS = re.compile(r"\bsets \w+ ?=")  # what the code does, and no condition
# A method that is not among the recorded ones. A fitted attribute ends in an underscore.
_METHOD = re.compile(r"\b[Mm]ethod ([a-z]+_\w*[a-z])\b|\b[A-Z]\w+\.([a-z]+_\w*[a-z])\b")
_NEW_DEFAULT = re.compile(r"\b(\w+) ?= ?\S+ by default")
_DEFAULT = re.compile(r"\bdefault (?:values? )?(?:of|for) (?:the )?(?:parameter )?(\w+)")


def conditions_of(entry: Entry, clues: Clues) -> list[Condition]:
    """Return how each of the entry's conditions fares in the call."""
    whole, first = _all_in(entry, clues), _all_in(entry.opening, clues)
    failed = min(([c for c in each if not _holds(c)] for each in (first, whole)), key=len)
    return [*filter(_holds, whole), *failed]


def _holds(condition: Condition) -> bool:
    return condition in ("chosen", "mentioned", "output", "symptom")


def _all_in(entry: Entry, clues: Clues) -> list[Condition]:
    readers = (
        _settings,
        _bounds,
        _defaults,
        _methods,
        _parameters,
        _traits,
        _attributes,
        _symptoms,
    )
    return [condition for read in readers for condition in read(entry, clues)]


def _settings(entry: Entry, clues: Clues) -> list[Condition]:
    """For each parameter whose values the entry spells out, whether one of them is in effect."""
    text = entry.text
    stated: dict[str, set[str]] = {}
    for name, value, others in _SETTING.findall(_SETS.sub("", _NEW_DEFAULT.sub("", text))):
        stated.setdefault(name, set()).update([value, *_QUOTED.findall(others)])
    marked = {*_QUOTED.findall(text), *_SOLVER.findall(text.lower())}
    words = set(re.findall(r"[\w+-]+", text.lower()))
    in_effect = {value for value in clues.parameters.values() if isinstance(value, str)}
    conditions: list[Condition] = []
    for name, value in clues.parameters.items():
        met = _met(name, clues) if name in clues.given else "mentioned"
        is_named = bool({name.rpartition("_")[2] + ending for ending in ("", "s")} & words)
        # An option may be an ordinary word, such as "best", unless its parameter stands near.
        spelled = (words if is_named else marked) & {*clues.options.get(name, ())} - {"auto"}
        if name in stated:
            values = (value, clues.given.get(name) or value)
            if any(_is_value(word, each) for word in stated[name] for each in values):
                conditions.append(met)
            elif all(_rules_out(word, name, clues) for word in stated[name]):
                conditions.append("unmet")
        elif not isinstance(value, str):
            continue
        elif value in spelled or (name in clues.given and value.lower() in words):
            conditions.append(met)
        elif spelled - in_effect:  # one parameter's documentation quotes another's options
            conditions.append("unmet" if (spelled - in_effect) & marked else "doubtful")
    return conditions


def _met(name: str, clues: Clues) -> Condition:
    """What the script chose says little if the change is there without it too."""
    return "chosen" if clues.needs.get(name, True) else "mentioned"


def _bounds(entry: Entry, clues: Clues) -> list[Condition]:
    """As in `n_init > 1`."""
    conditions: list[Condition] = []
    for name, order, bound in _BOUND.findall(entry.text):
        value = clues.parameters.get(name)
        if isinstance(value, int | float) and value >= 0:  # -1 stands for "all"
            met = _met(name, clues) if name in clues.given else "mentioned"
            conditions.append(met if _ORDERS[order](value, float(bound)) else "doubtful")
    return conditions


def _defaults(entry: Entry, clues: Clues) -> list[Condition]:
    """A new default does nothing to a call that passes the parameter."""
    names = [*_DEFAULT.findall(entry.text), *_NEW_DEFAULT.findall(entry.text)]
    if clues.given.keys().isdisjoint(names):
        return []
    return ["doubtful" if " and " in entry.opening.prose else "unmet"]  # it may tell of more


def _is_value(text: str, value: object) -> bool:
    if type(value) in (int, float) and re.fullmatch(r"[\d.]+(e-?\d+)?", text):
        return text.count(".") < 2 and float(text) == value
    return text == str(value)


def _rules_out(stated: str, name: str, clues: Clues) -> bool:
    """Whether a stated value that is not the one in effect surely means something else."""
    value = clues.parameters[name]
    if stated in ("None", "auto"):  # a default is recorded as what the call made of it
        return name in clues.given
    if stated[0].isdigit():  # None often stands for a number, as it does for one job
        return value is not None
    # Any other word may be a variable, as in `n_components=n_features`.
    return stated in ("True", "False", *clues.options.get(name, ())) and value != "auto"


def _methods(entry: Entry, clues: Clues) -> list[Condition]:
    """Whether the methods that the entry is about were called, if it is about some."""
    linked = {target.rpartition(".")[2] for target in entry.references}
    named = set(METHODS) & (linked | entry.quoted | {w for w in entry.words if is_code(w)})
    named |= {name for found in _METHOD.findall(entry.text) for name in found if name}
    if not named or named == {"fit"}:
        return []
    halves = {method.removeprefix("fit_") for method in clues.methods}  # as of `fit_transform`
    if (named - {"fit"}) & (clues.methods | halves | clues.callers):
        return ["output"]
    if named & (clues.methods | clues.ran):
        return []
    # A fit that differs is noticed before the method in which upstream saw it.
    return ["doubtful" if clues.methods == {"fit"} and named.isdisjoint(FITS) else "unmet"]


def _parameters(entry: Entry, clues: Clues) -> list[Condition]:
    """A parameter that the entry names speaks for it if it is used, and against it if it is off."""
    text = entry.text
    named = {
        name
        for name in clues.parameters
        if name in entry.quoted
        or ("_" in name and re.search(rf"\b{name.replace('_', '[_ ]')}\b", text))
    }
    named -= {name for pattern in (_SETTING, _BOUND) for name, *_ in pattern.findall(text)}
    named -= {"random_state", "sample_weight"}
    if passed := named.intersection(clues.given):
        # An option counts as chosen only by its value.
        needed = {n for n in passed if clues.needs.get(n) and not clues.is_option(n)}
        return ["chosen" if name in needed else "mentioned" for name in passed]
    values = [clues.parameters[name] for name in named]
    if not values or any(value is not None and value is not False for value in values):
        return []
    return ["doubtful" if None in values else "unmet"]  # None may also mean "the usual one"


def _traits(entry: Entry, clues: Clues) -> list[Condition]:
    named = traits_in(entry.text)
    if clues.traits is None or not named:
        return []
    if met := {_met(trait, clues) for trait in named & clues.traits}:
        return ["chosen" if "chosen" in met else "mentioned"]
    # To handle one kind of input, upstream may knowingly change the results of all.
    if named <= traits_in(" ".join(_EVEN_WITHOUT.findall(entry.text))):
        return []
    is_edited = named <= traits_in(clues.changed_code)
    if entry.changes_models:
        return [] if is_edited else ["doubtful"]
    return ["doubtful" if is_edited or "dense" in entry.words else "unmet"]


def _attributes(entry: Entry, clues: Clues) -> list[Condition]:
    """An entry about fitted attributes should name those that changed."""
    named = {word for word in entry.words if re.fullmatch(r"[a-z]\w+[^_]_", word)}
    if not named:
        return []
    if named & (clues.attributes | clues.callers):
        changed = {name for name in clues.attributes if name.endswith("_")}
        return ["output"] if 2 * len(named & changed) >= len(changed) else ["doubtful"]
    return [] if named & set(re.findall(r"\w+", clues.changed_code)) else ["doubtful"]


def _symptoms(entry: Entry, clues: Clues) -> list[Condition]:
    if clues.symptoms is None:
        return []
    if clues.symptoms & symptoms_in(entry.prose):
        return ["symptom"]
    # After a fit that differs, the NaN may be still to come.
    return ["doubtful"] if GAVE_NAN.search(entry.prose) and clues.methods != {"fit"} else []
