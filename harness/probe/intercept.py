"""Route a function's calls through a handler, in place.

Swapping the function's code, instead of replacing the function, keeps its identity: aliases,
default arguments, lookup tables and pickles all go on finding the same object.
"""

import functools
import inspect
import operator
import types
from typing import Any, Callable, Dict, Tuple

Handler = Callable[[Any, Tuple[Any, ...], Dict[str, Any]], Any]
TRAMPOLINE_FILE = "<harness>"
_PLACEHOLDER = "the hook"
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class _Hook:
    def __init__(self, original: Any, handler: Handler) -> None:
        self.original = self.outer = original
        self.handler = handler

    def __call__(*args: Any, **kwargs: Any) -> Any:
        hook = args[0]  # no named `self`: the function may be given a keyword of that name
        if hook.original.__defaults__ is not hook.outer.__defaults__:  # the scenario patched them
            hook.original.__defaults__ = hook.outer.__defaults__
        return hook.handler(hook.original, args[1:], kwargs)

    def __reduce__(self) -> Tuple[Any, ...]:
        # A user's class that is sent by value to a worker process arrives with no probe in it.
        return operator.getitem, ((self.original,), 0)


def intercept(function: Any, handler: Handler) -> Any:
    """Make `function(...)` call `handler(original, args, kwargs)`, and return it.

    A generator function cannot take plain code, so it gets a stand-in for the caller to install.
    """
    if any(isinstance(constant, _Hook) for constant in function.__code__.co_consts):
        return function
    original = _with_code(function, function.__code__)
    hook = _Hook(original, handler)
    code = _trampoline(len(function.__code__.co_freevars), hook)
    if function.__code__.co_flags & _SUSPENDS:
        function = _with_code(function, code)
    else:
        function.__code__ = code
    function.__wrapped__ = original  # `inspect.signature` follows it
    hook.outer = function
    return function


def show_originals_to_inspect() -> None:
    """`getfullargspec`, unlike `signature`, does not follow `__wrapped__`."""
    real = inspect.getfullargspec

    @functools.wraps(real)
    def getfullargspec(func: Any) -> Any:
        function = func.__init__ if isinstance(func, type) else func  # type: ignore[misc]
        constants = getattr(getattr(function, "__code__", None), "co_consts", ())
        return real(next((c.original for c in constants if isinstance(c, _Hook)), func))

    inspect.getfullargspec = getfullargspec


def _with_code(function: Any, code: types.CodeType) -> Any:
    copy = types.FunctionType(
        code, function.__globals__, function.__name__, function.__defaults__, function.__closure__
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    copy.__dict__.update(function.__dict__)
    for name in ("__qualname__", "__module__", "__doc__"):
        setattr(copy, name, getattr(function, name))
    return copy


@functools.lru_cache(maxsize=None)
def _template(free_variables: int) -> types.CodeType:
    """Code can only be swapped for code with as many free variables."""
    names = [f"v{index}" for index in range(free_variables)]
    source = "\n".join(
        [
            f"def outer({', '.join(names)}):",
            "    def intercepted(*args, **kwargs):",
            f"        nonlocal {', '.join(names)}" if names else "",
            f"        hook = {_PLACEHOLDER!r}",
            "        return hook(*args, **kwargs)",
            "    return intercepted",
        ]
    )
    scope: Dict[str, Any] = {}
    exec(compile(source, TRAMPOLINE_FILE, "exec"), scope)
    code: types.CodeType = scope["outer"](*names).__code__
    return code


def _trampoline(free_variables: int, hook: _Hook) -> types.CodeType:
    code: Any = _template(free_variables)
    constants = tuple(hook if value == _PLACEHOLDER else value for value in code.co_consts)
    if hasattr(code, "replace"):
        code = code.replace(co_consts=constants)
    else:  # before Python 3.8
        before = ("argcount", "kwonlyargcount", "nlocals", "stacksize", "flags", "code")
        after = ("names", "varnames", "filename", "name", "firstlineno", "lnotab", "freevars")
        fields = [getattr(code, "co_" + name) for name in before + after]
        fields.insert(len(before), constants)
        code = types.CodeType(*fields)
    return code  # type: ignore[no-any-return]
