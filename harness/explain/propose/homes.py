"""Propose new homes for a library's names that no longer import."""

import ast
import builtins
import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from harness.explain.api import distinct, identifiers, mentions, resembles
from harness.explain.editing.changes import InCode
from harness.explain.editing.names import Import, bindings
from harness.explain.editing.rewrites import Relocate
from harness.explain.moves import Claim, Edit
from harness.explain.propose import recipes
from harness.explain.propose.evidence import Evidence, Proposal
from harness.explain.raising import Raises

_MOST_NAMES = 4
_ALIASES = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot"}


def gone(evidence: Evidence, symptom: Raises) -> list[str]:
    """Return the dotted names that the failing statement takes from a library, which lacks them."""
    sort, name = symptom.breakage.sort, symptom.breakage.name
    found: list[str] = []
    for statement in evidence.at(symptom.failure.place):
        node = statement.node
        if sort == "import" and isinstance(node, Import):
            imported = (a.name if isinstance(node, ast.Import) else d for a, _, d in bindings(node))
            found += [dotted for dotted in imported if name in dotted.split(".")]
        elif sort in ("attribute", "import", "key"):
            named = (n for n in statement.nodes if getattr(n, "attr", None) == name)
            found += list(filter(None, map(statement.names.dotted, named)))[:1]
    return found


def used(evidence: Evidence, names: Sequence[str]) -> list[str]:
    """Return those that the code uses, and for a module what the code takes out of it."""
    spelled = _spelled(evidence)
    found = (each for name in names for each in _taken_from(name, spelled) or [name])
    return [name for name in found if name in spelled]


def of_same_name(evidence: Evidence, dotted: str) -> str:
    """Return where its package now has that name in public, or "" if it does not."""
    name = dotted.rpartition(".")[2]
    modules = evidence.homes([name], dotted.partition(".")[0])[name]
    return f"{modules[0]}.{name}" if modules else ""


def _spelled(evidence: Evidence) -> set[str]:
    return {s.names.dotted(node) for s in evidence.statements for node in s.nodes}


def _taken_from(module: str, spelled: set[str]) -> list[str]:
    if not module.rpartition(".")[2].islower():
        return []
    return sorted(name for name in spelled if name.rpartition(".")[0] == module)


def relocations(evidence: Evidence, symptom: Raises, gone: Sequence[str]) -> Iterator[Proposal]:
    """Find a home for each name, or for each thing that the code takes out of a module."""
    spelled = _spelled(evidence)
    subject = re.split(rf"(?<=\b{symptom.breakage.name})\.", gone[0])[0]
    rewrites = recipes.for_names(evidence, gone)
    options: dict[str, list[tuple[str, bool]]] = {}  # each home, and whether it is a guess
    for dotted in gone:
        inside = _taken_from(dotted, spelled)
        is_module = bool(inside)
        is_used = dotted in spelled or dotted.endswith("*")
        is_package = dotted.rpartition(".")[2] in symptom.new.environment.packages
        own = []
        if is_used or is_package:
            own = _homes(evidence, symptom, dotted, may_guess=not is_module)
        if is_module and own and not _has_all(evidence, own[0][0], inside):
            own = []
        if not own and is_module:
            options |= {name: _homes(evidence, symptom, name) for name in inside}
        options[dotted] = own or ([("", False)] if is_module or not is_used else [])
    claim = Claim(symptom.breakage.subject, package=evidence.package(subject))
    if not any(home for found in options.values() for home, _ in found) and not rewrites:
        claim = replace(claim, fix=None)  # nothing takes its place
    for rank in range(max(1, *map(len, options.values()))):
        chosen = {
            name: found[min(rank, len(found) - 1)] for name, found in options.items() if found
        }
        homes = {name: home for name, (home, _) in chosen.items()}
        words = ", ".join(filter(None, homes.values())) or f"no {subject}"
        is_guess = any(guess for _, guess in chosen.values())
        relocate = InCode(Relocate(homes), evidence.files)
        packages = {home.partition(".")[0] for home in homes.values()}
        requires = next(iter(packages & {"packaging", "six"}), "")
        if rewrites and not rank:
            label = f"the successor of {subject}"
            yield [Edit(label, [*rewrites, relocate], claim, is_guess, requires=requires)]
        yield [Edit(words, [relocate], claim, is_guess, requires=requires)]


def _homes(
    evidence: Evidence, symptom: Raises, dotted: str, may_guess: bool = True
) -> list[tuple[str, bool]]:
    known = evidence.recipes.homes
    module, _, name = dotted.rpartition(".")
    package = dotted.partition(".")[0]
    if dotted in known:
        return [(known[dotted], False)]
    if module in known and (
        name == "*" or evidence.api(symptom.new, f"{known[module]}.{name}").exists
    ):
        return [(f"{known[module]}.{name}", False)]
    if name in symptom.new.environment.packages:  # it was a copy of another package
        return [(name, False)]
    lender = evidence.api(symptom.old, dotted).lender
    if lender and evidence.api(symptom.new, lender).exists:  # as SciPy once passed on all of NumPy
        return [(lender, False)]
    found = [home] if (home := of_same_name(evidence, dotted)) else []
    if not found and package != "numpy" and "numpy" in symptom.new.environment.packages:
        found = [f"numpy.{name}"] if evidence.api(symptom.new, f"numpy.{name}").exists else []
    if found and not may_guess:
        return []  # a module of that name elsewhere is another module
    if found or not may_guess:
        return [(home, False) for home in found]
    if name.startswith(("load_", "fetch_")):
        return []  # other data is no successor
    if private := symptom.lab.ask(symptom.new, made_private=dotted):
        return [(private, False)]
    told = [w for w in identifiers(advice(evidence, symptom, dotted)) if w.split(".")[-1] != name]
    told = [word for word in told if word != package]
    if package == "sklearn":  # a class is followed by a class, and a function by a function
        told = [word for word in told if word.split(".")[-1][0].isupper() == name[0].isupper()]
    if hasattr(builtins, name) and mentions(symptom.breakage.advice, "builtin"):
        found.append(f"builtins.{name}")
    words = [word.split(".") for word in told[: 3 * _MOST_NAMES]]
    homes = evidence.homes([parts[-1] for parts in words if len(parts) == 1], package)
    for parts in words:
        if len(parts) == 1:
            found += [f"{home}.{parts[0]}" for home in homes[parts[0]][:1]]
            continue
        path = ".".join([_ALIASES.get(parts[0], parts[0]), *parts[1:]])
        paths = (path, f"{package}.{path}")
        found += [
            p for p in paths if not dotted.startswith(p) and evidence.api(symptom.new, p).exists
        ]
    is_told = mentions(symptom.breakage.message, "instead") or package != "sklearn"
    ranked = [(home, not (is_told or _lengthens(name, home.split(".")[-1]))) for home in found]
    members = evidence.api(symptom.new, module).members
    for other in difflib.get_close_matches(name, members, 2):
        ranked.append((f"{module}.{other}", not _lengthens(name, other)))
    return distinct(ranked)[:_MOST_NAMES]


def _lengthens(name: str, other: str) -> bool:
    """A shorter name is often another thing, as `roc_curve` is beside `plot_roc_curve`."""
    return resembles(name, other) and len(other) >= len(name)


def _has_all(evidence: Evidence, module: str, names: Sequence[str]) -> bool:
    """A module that the target lacks as yet, and that an edit will require, is taken on trust."""
    new = evidence.symptom.new
    members = (evidence.api(new, f"{module}.{name.rpartition('.')[2]}") for name in names)
    return not evidence.api(new, module).exists or all(member.exists for member in members)


def advice(evidence: Evidence, symptom: Raises, dotted: str) -> str:
    """Return the error, the warning, and what the old docstring says of its deprecation."""
    doc = evidence.api(symptom.old, dotted).doc
    notes = re.findall(r"(?i)deprecated.*(?:\n.+)*", doc)
    message = re.sub(r"\(/[^)]*\)|https?://\S+", "", symptom.breakage.message)
    return " ".join([symptom.breakage.quote, message, *notes])
