"""The outcomes that need a look, and what to do next, as the last lines of a check."""

from rich.console import Console
from rich.text import Text

from harness.records import Document
from harness.text import listing, one_line

_STYLES = {"accepted": "green", "changed": "red"}


def print_rulings(document: Document) -> None:
    gate, verdict = document.gate, document.verdict
    assert gate is not None and verdict is not None
    lines: list[Text] = []
    warned: dict[str, dict[str, None]] = {}
    for ruling in gate.rulings:
        name = ruling.scenario
        if ruling.outcome in ("changed", "accepted"):  # "Not compared" has told of the others
            lines.append(_line(ruling.outcome, f"{name} {ruling.summary}"))
        lines += [_line("note", f"{name}: {remark}") for remark in ruling.remarks]
        for warning in ruling.deprecations:
            warned.setdefault(warning.message, {})[str(warning.place or name)] = None
    for message, places in warned.items():
        lines.append(_line("new warning", f"{listing(list(places), 3)}: {one_line(message, 160)}"))
    is_acceptable = any(ruling.pending for ruling in gate.rulings)
    if is_acceptable and not (document.shard or verdict.having("incomplete")):
        lines.append(Text('Mend the code, or let it pass: harness accept --reason "..."'))
    if lines:
        Console().print(Text("\n").join([Text(), *lines]), soft_wrap=True)


def _line(label: str, text: str) -> Text:
    return Text.assemble((f"{label:<13}", _STYLES.get(label, "dim")), one_line(text))
