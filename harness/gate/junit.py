"""JUnit XML: a test case for each scenario. A change is a failure, and no comparison an error."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from harness.errors import UsageError
from harness.gate.notices import notices
from harness.records import Document, Gate
from harness.report.folder import replace_file

NAME = "junit.xml"

_SUITES = "sklearn-harness"
_TAGS = {"changed": "failure", "incomplete": "error"}
# XML 1.0 has no way to write these, not even as references.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def choose_file(named: Path | None, out: Path) -> Path:
    """A named file may replace other XML. The default one replaces only the harness's own."""
    path = named or out / NAME
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give --junit the name of a file.")
    if path.is_file():
        with path.open("rb") as file:
            opening = file.read(200)
        mark = "<" if named else f'<testsuites name="{_SUITES}"'
        if opening and not (opening.startswith(b"<") and mark.encode() in opening):
            raise UsageError(
                f"sklearn-harness did not write {path}, and will not overwrite it. "
                "Name another file with --junit."
            )
    return path


def write_rulings(path: Path, document: Document, gate: Gate) -> None:
    name = f"{document.what_moves} {gate.baseline} to {gate.candidate}"
    name += ", shard {} of {}".format(*document.shard) if document.shard else ""
    suite = Element("testsuite", name=name)
    for ruling in gate.rulings:
        case = SubElement(suite, "testcase", classname=_SUITES, name=ruling.scenario)
        text = "\n".join(f"{each.place}: {each.text}" for each in notices(document, ruling))
        if tag := _TAGS.get(ruling.outcome):
            SubElement(case, tag, message=ruling.summary, type=ruling.outcome).text = text
        elif gate.baseline == gate.candidate or ruling.outcome == "left out":
            SubElement(case, "skipped", message=ruling.summary)
        else:
            SubElement(case, "system-out").text = f"{ruling.summary}\n{text}".strip()
    _write(path, suite)


def write_failure(path: Path, message: str) -> None:
    """Record that a check came to no ruling, so that an earlier pass is not read as today's."""
    suite = Element("testsuite", name="scikit-learn")
    case = SubElement(suite, "testcase", classname=_SUITES, name="check")
    SubElement(case, "error", message=message, type="incomplete").text = message
    _write(path, suite)


def _write(path: Path, suite: Element) -> None:
    root = Element("testsuites", name=_SUITES)
    root.append(suite)
    for element in (root, suite):
        element.set("tests", str(len(suite)))
        element.set("failures", str(len(suite.findall("*/failure"))))
        element.set("errors", str(len(suite.findall("*/error"))))
    for element in (root, suite, *suite):
        element.set("time", "0")  # some readers need it, and equal checks write equal files
    suite.set("skipped", str(len(suite.findall("*/skipped"))))
    indent(root)
    text = _FORBIDDEN.sub("", tostring(root, encoding="unicode"))
    replace_file(path, f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode())
