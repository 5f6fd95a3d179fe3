"""Data also turns up as names: a vocabulary's words as keys, a category as a column or a label."""

import functools
import re
from typing import Any

from harness.probe import names
from harness.records import About, Call, key_of
from harness.report.data.evidence import RunFacts
from harness.report.data.origins import WordOrigins
from harness.report.data.tokens import HIDDEN, digits_of
from harness.report.data.words import Words

# What the probe and scikit-learn call the parts of a result. A cell may well read the same.
_OWN_PARTS = re.compile(
    r"\d{1,3}|index|columns|text|keys|values?|shape|indptr|indices|data|target|feature|threshold"
    r"|error|step|estimator|remainder|precision|recall|f1-score|support|accuracy|\w+ avg|images"
    r"|\((columns|index|other rows)\)|sizes|mask|class|pixels|answers|predict|transform"
)
_KEYED_BY_DATA = re.compile(r"\w*(vocabular|stop_words|mapping|categor)\w*_")
# Parameters that take rows, labels or categories.
_TAKES_DATA = re.compile(
    r"[XYxy]\d?(_\w+)?|.*label.*|classes|categories|groups|vocabulary|.*_value"
)
_DESCRIBED = re.compile(r"<[\w<>-]+>")  # as the probe writes an object
_SHORT_NUMBER = 2  # digits
_WITHHELD = "<withheld>"


class NameFilter:
    def __init__(self, evidence: RunFacts, origins: WordOrigins, words: Words) -> None:
        self._evidence, self._origins, self._words = evidence, origins, words
        self._stand_ins: dict[str, str] = {}
        self._known: dict[str, str] = {}
        self._shown = functools.cache(self._shown)  # type: ignore[method-assign]
        self.replaced: dict[str, dict[str, str]] = {}
        """For each name of a value that had to change, its parts and what they became."""

    def of_value(self, name: str, about: About | None = None) -> str:
        if name not in self._known:
            self._known[name] = self._cleaned(name, about)
        return self._known[name]

    def of_file(self, path: str) -> str:
        """A file may be named after a row."""
        return "/".join(map(self._of_file_name, path.split("/")))

    def of_columns(self, columns: Any) -> Any:
        """`pivot` and `get_dummies` make a column's name of a cell."""
        if not isinstance(columns, list):
            return columns
        return [each if _is_a_position(str(each)) else self._shown(str(each)) for each in columns]

    def of_parameters(self, parameters: dict[str, Any], call: Call) -> dict[str, Any]:
        return {
            name: value if self._may_show(name, value, name in call.given) else _WITHHELD
            for name, value in parameters.items()
        }

    def _cleaned(self, name: str, about: About | None) -> str:
        key = key_of(name, about)
        if key.channel in ("recorded", "caught") or key.name.startswith(names.TEXT):
            return name  # the user chose its parts, or they have fixed names
        start, replaced = name.removesuffix(key.part), {}
        if name.startswith(names.WRITTEN):
            file = key.origin.removeprefix(names.WRITTEN)
            replaced[file] = self.of_file(file)
            start = names.WRITTEN + replaced[file] + start[len(key.origin) :]
        parts = key.part.split("/") if key.part else []
        shown = [self._of_key(part, parts[at - 1] if at else "") for at, part in enumerate(parts)]
        replaced.update(zip(parts, shown, strict=True))
        if replaced := {old: new for old, new in replaced.items() if old != new}:
            self.replaced[name] = replaced
        return start + "/".join(shown)

    def _of_key(self, part: str, above: str) -> str:
        if _KEYED_BY_DATA.fullmatch(above):
            is_fixed = re.fullmatch(r"\d|keys|values", part)
            return part if is_fixed else self._stand_in(part, HIDDEN)
        return part if _OWN_PARTS.fullmatch(part) else self._shown(part)

    def _of_file_name(self, name: str) -> str:
        stem, dot, suffix = name.rpartition(".")
        if not stem or not self._origins.is_known(suffix or "."):
            return self._shown(name)
        return self._shown(stem) + dot + suffix

    def _shown(self, name: str) -> str:
        cleaned = name if self._evidence.is_public else self._words.of_name(name)
        return name if cleaned == name else self._stand_in(name, cleaned)

    def _stand_in(self, name: str, cleaned: str) -> str:
        """Number what is hidden, so that two names stay two."""
        before, _, after = cleaned.rpartition(HIDDEN)
        return self._stand_ins.setdefault(
            name, f"{before}{HIDDEN}{len(self._stand_ins) + 1}{after}"
        )

    def _may_show(self, name: str, value: Any, is_given: bool) -> bool:
        origins, is_public = self._origins, self._evidence.is_public
        takes_data = is_given and _TAKES_DATA.fullmatch(name) is not None
        if isinstance(value, dict):
            value = [*value, *value.values()]
        if isinstance(value, list):
            if is_public and not re.search(r"'[^<]", repr(value)):
                return True
            return not takes_data and all(self._may_show(name, each, is_given) for each in value)
        if isinstance(value, int | float):
            return is_public or not is_given or not self._may_be_a_cell(value)
        if not isinstance(value, str) or _DESCRIBED.fullmatch(value):
            return True
        if origins.is_users_text(value):
            return True
        if takes_data:
            return value in self._evidence.public_texts
        return is_public or not is_given or self._words.of_name(value) == value

    def _may_be_a_cell(self, number: float) -> bool:
        text, cells = repr(abs(number)).removesuffix(".0"), self._origins.cells
        if isinstance(number, bool) or not text[0].isdigit() or digits_of(text) <= _SHORT_NUMBER:
            return False
        if self._origins.is_users(text):
            return False
        return cells.has_any([number]) or not cells.are_all_known()


def _is_a_position(name: str) -> bool:
    return re.fullmatch(r"\d{1,3}", name) is not None
