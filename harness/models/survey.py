"""What the probe reports of the models in a file."""

from typing import Any, Literal

from msgspec import Struct

Packed = dict[str, Any]  # inputs, as `probe.models.inputs` reads them
Kind = Literal["number", "category", "text", "record", "guess", "unused"]


class Step(Struct):
    path: str  # "columns/num/scaler"; empty for the model itself
    kind: str  # its class
    holds: list[str]  # the classes that it is made of


class Model(Struct):
    name: str
    methods: list[str]
    steps: list[Step]
    is_custom: bool = False  # it holds a class or function that may take any columns
    position: int = 0  # among the models of the file
    has_learned: bool = True
    is_inner: bool = False  # a class of the user's holds it, and may or may not call it
    names: list[Any] | None = None  # of its columns, if it knows them
    kinds: list[Kind] = []  # one for each column; empty if it does not even know how many
    flat: bool = False  # it takes a list, such as of texts, not a table
    synthetic: list[Packed] = []

    @property
    def is_unfitted(self) -> bool:
        """A transformer may need no fit, and a class of the user's may keep it anywhere."""
        return "predict" in self.methods and not (self.has_learned or self.is_custom)

    def step(self, path: str) -> Step:
        return next((step for step in self.steps if step.path == path), self.steps[0])


class Settled(Struct):
    """Which inputs the original environment took, and which methods answered them."""

    candidate: int
    methods: list[str]
    problems: dict[str, str]  # why the other methods gave nothing to compare
    unsteady: list[str]  # the methods that answer differently each time
    is_constant: bool
    more: list[dict[str, Any]]  # further sets of rows: a title, inputs and methods for each
    called: list[str]  # the paths of the inner models that it called
