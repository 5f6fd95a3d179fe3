"""Watch the user's own expressions on both sides, and find those where a difference starts."""

import ast
import functools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec

from harness.explain.editing.code import Span, Statement, last_name
from harness.explain.editing.program import read_file, with_cells
from harness.explain.feeding import changed_in_place
from harness.explain.lab import Lab, Setup
from harness.probe.observing.capture.sightings import SEEN
from harness.records import Place

Spot = tuple[Place, str]  # a statement, and the path to an expression in its syntax tree

AFTER = "after"  # the spot of the variable that a statement may have changed in place
_WATCHED = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.Compare, ast.ListComp)
_INTERCHANGEABLE = {"float", "float64", "int", "int64", "str", "str_"}
_TEXT = {"object", "str"}
_UNWATCHED_FIELDS = ("annotation", "returns", "decorator_list", "bases", "cases", "handlers")


class TracedValue(msgspec.Struct, frozen=True):
    """One value of an expression."""

    type: str
    size: int = 0
    shape: tuple[int, ...] | None = None
    dtypes: tuple[str, ...] = ()
    digest: str = ""
    sketch: tuple[float, ...] = ()
    callee: str = ""  # the dotted name of a function or class
    columns: tuple[tuple[str, str], ...] = ()  # of a table: each name as in code, and its type
    levels: int = 0  # of a table's index

    @property
    def type_name(self) -> str:
        return self.type.rpartition(".")[2]

    def has_value_of(self, other: "TracedValue") -> bool:
        if (self.size, self.digest) != (other.size, other.digest):
            return False
        noise = 1e-5 if "float32" in self.dtypes + other.dtypes else 1e-8
        limit = noise * max(self.sketch[:1] + other.sketch[:1], default=0)
        pairs = zip(self.sketch, other.sketch, strict=False)
        return all(math.isclose(a, b, abs_tol=limit) for a, b in pairs)

    def reshaping(self, new: "TracedValue") -> object:
        """Return how the type, the shape or the kind of numbers changed; None if they did not."""
        if self.callee or not (self.size or new.size):
            return None  # where a function or an opaque object lives is the library's affair
        if {self.type_name, new.type_name} <= _INTERCHANGEABLE:
            return None
        types = self.type_name != new.type_name and (self.type_name, new.type_name)
        dtypes = {*self.dtypes} ^ {*new.dtypes}
        found = (
            types,
            self.shape != new.shape,
            frozenset(dtypes - _TEXT if "str" in dtypes else dtypes),
        )
        return found if any(found) else None


class Members(msgspec.Struct, frozen=True):
    """What an object holds. An attribute that is worked out on demand has no sight."""

    keys: dict[str, TracedValue | None] = {}
    attributes: dict[str, TracedValue | None] = {}


class Trace:
    """The values that the expressions in `files` took in one run."""

    def __init__(self, lab: Lab, setup: Setup, files: Sequence[str]) -> None:
        self.nodes: dict[Spot, tuple[Statement, ast.expr]] = {}
        scenario = setup.scenario
        for path in files:
            file = read_file(setup.scenario, path)
            cells = [c.spliced(self._wrappers(file.statements_of(c))) or c for c in file.cells]
            scenario = with_cells(scenario, file, cells) if cells else scenario  # one side's only
        watched = replace(setup, scenario=scenario).intervened(watch=True, trace=True)
        exported, spots = lab.outcome(watched).exported, list(self.nodes)
        self.sights: dict[Spot, list[TracedValue]] = defaultdict(list)  # in the order that they ran
        for number, sight in msgspec.convert(
            exported.get("sightings", []), list[tuple[int, TracedValue]]
        ):
            self.sights[spots[number]].append(sight)
        members = msgspec.convert(exported.get("members", {}), dict[str, Members])
        self.members = {spots[int(number)]: found for number, found in members.items()}

    def first(self, spot: Spot) -> TracedValue | None:
        return self.sights[spot][0] if self.sights.get(spot) else None

    def last(self, spot: Spot) -> TracedValue | None:
        return self.sights[spot][-1] if self.sights.get(spot) else None

    def at_turn(self, spot: Spot, turn: int) -> TracedValue | None:
        """Return the value in one evaluation, or the latest before it that was described."""
        sights = self.sights.get(spot, [])[: turn + 1]
        return sights[-1] if sights else None

    def count(self, spot: Spot) -> int:
        return len(self.sights.get(spot, ()))

    def callee(self, spot: Spot) -> str:
        """Return the dotted name of what the call at `spot` called."""
        function = self.first((spot[0], spot[1] + ".func"))
        return function.callee if function else ""

    def has_reached(self, place: Place | None) -> bool:
        return any(spot[0] == place and sights for spot, sights in self.sights.items())

    def unfinished(self, place: Place | None) -> Spot | None:
        """Return the statement's innermost expression that had its operands, and gave no value."""
        spots = {node: spot for spot, (_, node) in self.nodes.items() if spot[0] == place}
        for node, spot in sorted(spots.items(), key=lambda item: -item[1][1].count(".")):
            parts = [*operands_of(node), getattr(node, "func", None)]
            counts = [self.count(spots[part]) for part in parts if part in spots]
            if counts and self.count(spot) < min(counts):
                return spot
        return None

    def spot_of(self, node: ast.AST) -> Spot | None:
        return next((spot for spot, (_, known) in self.nodes.items() if known is node), None)

    def _wrappers(self, statements: Sequence[Statement]) -> list[Span]:
        insertions: dict[int, str] = defaultdict(str)
        for statement in {each.place: each for each in statements}.values():
            code, node = statement.code, statement.node
            for path, expression in _expressions(node, ""):
                if code.is_located(expression):
                    start, end = code.span(expression)
                    insertions[start] += f"({SEEN}({len(self.nodes)}, "
                    insertions[end] = "))" + insertions[end]
                    self.nodes[statement.place, path] = statement, expression
            if changed := changed_in_place(node):
                insertions[code.span(node)[1]] += f"; {SEEN}({len(self.nodes)}, {changed.id})"
                self.nodes[statement.place, AFTER] = statement, changed
        return [(offset, offset, text) for offset, text in insertions.items()]


@dataclass(frozen=True)
class Lead:
    """An expression that gave something else, though all its parts gave the same."""

    spot: Spot
    statement: Statement  # on the new side
    node: ast.expr
    old: TracedValue
    new: TracedValue
    is_value: bool  # otherwise only its type or shape differs
    maker: str  # the dotted name of the function, attribute or type that gave it
    turn: int  # how often it was evaluated before

    @property
    def is_in_place(self) -> bool:
        return self.spot[1] == AFTER


class TracePair:
    def __init__(self, old: Trace, new: Trace) -> None:
        self.old, self.new = old, new
        self._pairs: dict[Spot, tuple[TracedValue, TracedValue]] = {}
        self._pair_turns: dict[Spot, int] = {}  # the evaluation that each pair is from
        self._turns: dict[Spot, int] = {}  # in which of its evaluations a value first differs
        self._reshaped: dict[Spot, object] = {}
        for spot, sights in list(new.sights.items()):
            for turn, pair in enumerate(zip(old.sights.get(spot, ()), sights, strict=False)):
                if reshaping := pair[0].reshaping(pair[1]):
                    self._reshaped.setdefault(spot, reshaping)
                    self._pairs.setdefault(spot, pair)
                    self._pair_turns.setdefault(spot, turn)
                if not pair[0].has_value_of(pair[1]):
                    self._turns[spot], self._pairs[spot] = turn, pair
                    self._pair_turns[spot] = turn
                    break
        self.other_value = set(self._turns)

    @functools.cached_property
    def leads(self) -> list[Lead]:
        """In the order of the run."""
        parts: dict[Place, list[Spot]] = defaultdict(list)
        for spot in self._pairs:
            parts[spot[0]].append(spot)
        leads = []
        for spot, pair in self._pairs.items():
            statement, node = self.new.nodes[spot]
            prefix = "" if spot[1] == AFTER else spot[1] + "."
            inside = [
                part for part in parts[spot[0]] if part != spot and part[1].startswith(prefix)
            ]
            # In a loop, a part may differ only later, because of this very expression.
            turn = self._turns.get(spot, 0)
            is_fed_other = any(self._turns.get(part, math.inf) <= turn for part in inside)
            if is_fed_other or (isinstance(node, ast.Name) and spot[1] != AFTER):
                continue
            is_value = spot in self._turns
            if is_value or self._reshaped[spot] not in map(self._reshaped.get, inside):
                maker, turn = self._maker(spot), self._pair_turns[spot]
                leads.append(Lead(spot, statement, node, *pair, is_value, maker, turn))
        return leads

    def _maker(self, spot: Spot) -> str:
        """Several classes may pass through one line, so only the turn that differs counts."""
        (place, path), turn = spot, self._pair_turns[spot]
        node, own = self.new.nodes[spot][1], self._pairs[spot][1]
        called = ".value.func" if path == AFTER else path + ".func"
        function = self.new.at_turn((place, called), turn)
        if function and function.callee and not function.callee.startswith("builtins."):
            return function.callee
        owner = self.new.at_turn((place, path + ".value"), turn)
        if owner and isinstance(node, ast.Attribute | ast.Subscript):
            return f"{owner.type}.{last_name(node)}".rstrip(".")
        return own.type


def operands_of(node: ast.AST) -> list[ast.expr]:
    """Return what an expression or a statement works on directly, a method's object included."""
    found: list[ast.expr] = []
    for child in ast.iter_child_nodes(node):
        is_part = isinstance(child, ast.keyword) or child is getattr(node, "func", None)
        is_part |= isinstance(getattr(child, "ctx", None), ast.Store)
        if is_part or (isinstance(child, ast.Tuple) and isinstance(node, ast.Subscript)):
            found += operands_of(child)
        elif isinstance(child, ast.expr):
            found.append(child)
    return found


def _expressions(node: ast.AST, path: str) -> Iterator[tuple[str, ast.expr]]:
    """Yield those that are read, outermost first, without the statements inside `node`."""
    for name, value in ast.iter_fields(node):
        for index, child in enumerate(value if isinstance(value, list) else [value]):
            if not isinstance(child, ast.AST) or isinstance(child, ast.stmt):
                continue
            if name in _UNWATCHED_FIELDS:
                continue
            step = getattr(child, "arg", index) if isinstance(value, list) else ""
            own = f"{path}.{name}{step}"
            if isinstance(child, _WATCHED) and isinstance(
                getattr(child, "ctx", ast.Load()), ast.Load
            ):
                yield own, child
            yield from _expressions(child, own)
