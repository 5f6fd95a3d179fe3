"""Give the running release the old code of some of its functions."""

import inspect
import types
from typing import Any, Container, Dict, List, NamedTuple, Optional, Sequence

from ..observing.capture import parameters
from .patches import Patches, copy_of
from .releases import ImportedRelease, constructors, innermost, is_own, name_of, short_name
from .signatures import adapted

_PLAIN = (bool, int, float, str, type(None))
_HOME = ("__package__", "__spec__")  # where a function's relative imports start from


class Swap(NamedTuple):
    new: str  # the function's name in the running release
    old: str
    with_callees: bool = False  # otherwise the old code calls the new release's functions


class Swapper:
    def __init__(self, old: ImportedRelease, new: ImportedRelease, in_use: Container[str]) -> None:
        """`in_use` names the functions that the new release runs in the call."""
        self.old = old
        self.new = new
        self._in_use = in_use

    def install(self, swaps: Sequence[Swap]) -> Patches:
        """Make the swaps. They last until the result is closed."""
        with Patches() as patches:
            for swap in swaps:
                if swap.new in self.new.compiled:
                    for table, key in list(self.new.holders(self.new.compiled[swap.new])):
                        patches.set_item(table, key, self.old.compiled[swap.old])
                else:
                    self._swap_python(swap, patches)
            return patches.pop_all()

    def construct_again(self, swaps: Sequence[Swap], model: Any) -> None:
        """`model` was made before the swaps, so a swapped constructor has to run once more."""
        if any(swap.new in constructors(type(model)) for swap in swaps):
            constructor = type(model).__init__
            given = parameters.changed(model, parameters.defaults(constructor))
            constructor(model, **{name: getattr(model, name) for name in given})

    def _swap_python(self, swap: Swap, patches: Patches) -> None:
        was, now = self.old.functions[swap.old], self.new.functions[swap.new]
        owner = self.new.classes.get(short_name(swap.new).rpartition(".")[0])
        if swap.with_callees:
            call = _in_old_class(was, self.old) if owner else was
        else:
            call = self._among_new_code(was, now.__globals__, owner)
            for cls in [owner, *_subclasses(owner)] if owner else []:
                self._lend_lost_members(cls, now.__globals__, patches)
        patches.redirect(now, adapted(call, was, now, self.old.folder))

    def _among_new_code(self, function: Any, new_scope: Dict[str, Any], owner: Any) -> Any:
        """Return the old function with the new module's globals, where those are still in use."""
        scope = dict(function.__globals__, **new_scope)
        for name, value in function.__globals__.items():
            if name in _HOME or (_outside_value(value) is not None and not name.startswith("__")):
                scope[name] = value
            elif innermost(value) is not None:
                # Its old self would bring all its old callees, and their changes, along.
                successors = (new_scope.get(each) for each in (name, "_" + name, name.lstrip("_")))
                scope[name] = next(filter(self._is_in_use, successors), value)
        cells = tuple(
            _cell(owner) if name == "__class__" else cell  # which `super()` reads
            for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ())
        )
        return copy_of(function, scope, cells)

    def _is_in_use(self, member: Any) -> bool:
        function = innermost(member)
        return function is not None and name_of(function) in self._in_use

    def _lend_lost_members(self, cls: type, scope: Dict[str, Any], patches: Patches) -> None:
        """Old code may use methods and parameters that its class no longer has."""
        former = self.old.classes.get(cls.__name__)
        if former is None:
            return
        lost = _defaults(former)
        for base in reversed(former.__mro__):
            lost.update(vars(base) if is_own(base.__module__) else {})
        for name in set(lost) - set(dir(cls)) - set(_defaults(cls)):
            member = lost[name]
            # A property would stand in the way of the attribute that has replaced it.
            if name.startswith(("__", "_abc_")) or isinstance(member, property):
                continue
            if isinstance(member, types.FunctionType) and innermost(member) is member:
                member = self._among_new_code(member, scope, cls)
            patches.set_attribute(cls, name, member)


def differ(old: Any, new: Any) -> bool:
    """Whether two functions differ in their code, their defaults or the constants they read."""
    return bool(_essence(old) != _essence(new))


def _essence(function: Any) -> Any:
    def of_code(code: Any) -> Any:
        constants = [
            of_code(each) if isinstance(each, types.CodeType) else each
            for each in code.co_consts
            if each is not function.__doc__ or each is None
        ]
        read = [_outside_value(function.__globals__.get(name)) for name in code.co_names]
        return code.co_code, code.co_names, constants, read

    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    return of_code(function.__code__), [_outside_value(each) for each in defaults]


def _outside_value(value: Any) -> Optional[str]:
    """Spell a constant, or a function or module of another package. None for all else."""
    if isinstance(value, _PLAIN) or type(value).__name__ in ("float32", "float64"):
        return None if value is None else repr(value)
    if inspect.ismodule(value) or inspect.isroutine(value):
        home = getattr(value, "__module__", None) or value.__name__
        return None if home.startswith("sklearn") else f"{home}.{value.__name__}"
    return None


def _cell(value: Any) -> Any:
    return (lambda: value).__closure__[0]  # type: ignore[index]


def _subclasses(cls: type) -> List[type]:
    children: List[type] = type.__subclasses__(cls)
    return [each for child in children for each in (child, *_subclasses(child))]


def _defaults(cls: Any) -> Dict[str, Any]:
    if not inspect.isfunction(cls.__init__):
        return {}
    listed = inspect.signature(cls.__init__).parameters.values()
    return {each.name: each.default for each in listed if each.default is not each.empty}


def _in_old_class(method: Any, old: ImportedRelease) -> Any:
    """Return `method` as one that turns its object into the old class for as long as it runs."""

    def call(*args: Any, **kwargs: Any) -> Any:
        model, cls = args[0], type(args[0])
        former = old.classes.get(cls.__name__)
        if former is None:  # a static method, or a class that is new
            return method(*args, **kwargs)
        for name, default in _defaults(former).items():
            if name not in vars(model) and not hasattr(former, name):
                setattr(former, name, default)
        model.__class__ = former
        try:
            output = method(*args, **kwargs)
            return iter(list(output)) if inspect.isgenerator(output) else output
        finally:
            model.__class__ = cls

    return call
