"""Change the arguments of one call. LibCST keeps its layout and its comments."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import libcst


@dataclass(frozen=True)
class CallChange:
    """Values are source text. The steps are taken in the order of the fields."""

    name_positional: Sequence[str] = ()  # for each positional argument its keyword, or ""
    leading: tuple[int, Sequence[str]] = (0, ())  # replace that many positional ones by these
    rename: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, str] = field(default_factory=dict)  # a new one takes a dropped one's place
    drop: Collection[str] = ()
    callee: str = ""
    quote: str = '"'  # for a keyword that becomes a key

    def apply(self, source: str) -> str:
        """Return the changed call, or `source` if the change would make it invalid Python.

        What a `**` brings is not known, so an added keyword goes under it: `f(**{"a": 1, **more})`.
        Beside it, the call would raise as soon as `more` held that keyword too.
        """
        import libcst as cst  # slow to import, and most runs edit nothing

        # In brackets, as it may have been: a call can then break its line before a dot.
        call = cst.ensure_type(cst.parse_expression(f"({source})"), cst.Call)
        newline = "\r\n" if "\r\n" in source else "\n"
        tight = cst.AssignEqual(cst.SimpleWhitespace(""), cst.SimpleWhitespace(""))
        texts: list[str] = []

        def text(value: str) -> "libcst.Name":
            """Stand in for text that may hold marked names, which are no Python yet."""
            texts.append(value)
            return cst.Name(f"_harness_{len(texts) - 1}_")

        arguments = list(call.args)
        for index, (argument, name) in enumerate(
            zip(call.args, self.name_positional, strict=False)
        ):
            if name and not argument.keyword and not argument.star:
                arguments[index] = argument.with_changes(keyword=cst.Name(name), equal=tight)
        count, leading = self.leading
        arguments[:count] = [cst.Arg(text(value)) for value in leading]
        for index, argument in enumerate(arguments):
            if _keyword(argument) in self.rename:
                renamed = cst.Name(self.rename[_keyword(argument)])
                arguments[index] = argument.with_changes(keyword=renamed)
        spread = next((each for each in arguments if each.star == "**"), None)
        entries = ""
        for name, value in self.values.items():
            keywords = [_keyword(argument) for argument in arguments]
            if name in keywords:
                index = keywords.index(name)
                arguments[index] = arguments[index].with_changes(value=text(value))
            elif spread is None and (dropped := [k for k in keywords if k in self.drop]):
                index, new = keywords.index(dropped[0]), cst.Name(name)
                arguments[index] = arguments[index].with_changes(keyword=new, value=text(value))
            elif spread is None:
                arguments.append(cst.Arg(text(value), cst.Name(name), tight))
            else:
                entries += f"{self.quote}{name}{self.quote}: {value}, "
        if spread is not None and entries:
            own = cst.Module([], default_newline=newline).code_for_node(spread.value)
            merged = (
                entries + own[1:-1] if isinstance(spread.value, cst.Dict) else f"{entries}**{own}"
            )
            arguments[arguments.index(spread)] = spread.with_changes(value=text(f"{{{merged}}}"))
        arguments = [argument for argument in arguments if _keyword(argument) not in self.drop]
        try:
            changed = _with_arguments(call, arguments)
        except cst.CSTValidationError:
            return source
        if self.callee:
            changed = changed.with_changes(func=text(self.callee))
        result = cst.Module([], default_newline=newline).code_for_node(changed)[1:-1]
        for index, value in enumerate(texts):
            result = result.replace(f"_harness_{index}_", value)
        return result


def _keyword(argument: "libcst.Arg") -> str:
    return argument.keyword.value if argument.keyword else ""


def _with_arguments(call: "libcst.Call", arguments: list["libcst.Arg"]) -> "libcst.Call":
    """Give each argument the separator that suits its new position."""
    import libcst as cst

    if not call.args or not arguments:
        return call.with_changes(args=arguments, whitespace_before_args=cst.SimpleWhitespace(""))
    last, nothing = call.args[-1], cst.SimpleWhitespace("")
    closing = last.comma.whitespace_after if isinstance(last.comma, cst.Comma) else None
    opening = call.whitespace_before_args
    has_own_lines = all(
        isinstance(space, cst.ParenthesizedWhitespace) for space in (opening, closing)
    )

    def line_break(own: object, like: object) -> "libcst.ParenthesizedWhitespace":
        """Keep the comment at the end of a line, and indent the next one like another."""
        model = cst.ensure_type(like, cst.ParenthesizedWhitespace)
        comment = getattr(own, "first_line", cst.TrailingWhitespace())
        return model.with_changes(first_line=comment, empty_lines=getattr(own, "empty_lines", ()))

    laid_out = []
    for argument in arguments:
        own = getattr(argument.comma, "whitespace_after", None)
        is_last, was_last = argument is arguments[-1], argument.comma is last.comma
        if has_own_lines and (is_last or was_last or own is None):
            comma = cst.Comma(whitespace_after=line_break(own, closing if is_last else opening))
            argument = argument.with_changes(comma=comma)
        elif is_last and not getattr(getattr(own, "first_line", None), "comment", None):
            after = last.whitespace_after_arg
            argument = argument.with_changes(comma=last.comma, whitespace_after_arg=after)
        elif was_last:
            comma = cst.Comma(whitespace_after=cst.SimpleWhitespace(" "))
            argument = argument.with_changes(comma=comma, whitespace_after_arg=nothing)
        laid_out.append(argument)
    return call.with_changes(args=laid_out)
