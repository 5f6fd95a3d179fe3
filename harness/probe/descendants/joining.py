"""Make one record of a job's own and those of its descendants."""

import linecache
import os
import shutil
from typing import Any, Dict, List, Optional, Sequence, Tuple

from .. import names, streams
from ..events import Entry
from ..observing.boundary import Boundary
from ..observing.boundary.program import PREDICTING
from ..observing.capture.targets import FITS
from .family import Family, Record
from .register import JOB

INLINE = ("-c", "stdin")  # the programs, and files, of code that is in no file

_FAILURES_OF_CHILDREN = ("CalledProcessError", "ChildProcessError")
_SKIP_STAGES = ("snakemake", "doit", "luigi", "ploomber", "scons", "kedro")
_LONGEST_ERROR = 300


class Descendants:
    """Made once the job's own code has ended."""

    def __init__(self, family: Family, job: Dict[str, Any]) -> None:
        self._family, self._job = family, job
        register = family.register
        self._started = {entry["started"]: entry for entry in register.entries("started")}
        ended = (entry["ended"] for entry in register.entries("ended"))
        records = ((key, family.record_of(key)) for key in ended)
        self._records = {key: record for key, record in records if record}  # as they ended
        self._side_by_side = register.side_by_side()

    def tell(self, boundary: Boundary) -> None:
        """Call this before the boundary is closed."""
        self._family.learn_what_was_done(boundary)
        for record in self._records.values():
            for reading in record["readings"]:
                boundary.files.adopt(reading, record)

    def code_with(self, boundary: Boundary) -> str:
        """Return the text of the user's code that ran, in the job's process or in theirs."""
        theirs = {file for record in self._records.values() for file in record["code"]}
        files = theirs.union(boundary.program.sources)
        return "".join(line for file in files for line in linecache.getlines(file))

    def add_known_output(self, folder: str) -> None:
        """Add what they accounted for of their streams to what the job has saved in `folder`."""
        for key in self._records:
            for name in ("stdout" + streams.KNOWN, "stderr" + streams.KNOWN):
                path = os.path.join(self._family.register.folder, key, name)
                if os.path.exists(path):
                    with open(path, "rb") as theirs, open(os.path.join(folder, name), "ab") as own:
                        shutil.copyfileobj(theirs, own)

    def joined(self, own: Record) -> Record:
        """Return the job's record, with all of theirs in it."""
        if not (self._family.register.exists or self._job["shell"]):
            return own
        whole: Record = {**own, "values": {}, "about": {}}
        whole["calls"] = self._calls(JOB, own, self._family.starts)
        theirs = [self._records[key] for key in self._in_order(list(self._records))]
        # A command has only files of its own, and those come last.
        for record in [*theirs, own] if self._job["shell"] else [own, *theirs]:
            _add_values(whole, record)
        for record in theirs:
            for field in ("warnings", "omitted", "unseen", "regions"):
                whole[field] = whole[field] + [x for x in record[field] if x not in whole[field]]
            whole["exported"] = _joined_exports(whole["exported"], record["exported"])
            whole["process_ids"] = whole["process_ids"] + record["process_ids"]
            whole["unseeded"] = whole["unseeded"] or record["unseeded"]
        self._settle_error(whole)
        if whole["error"] is None:
            whole["unseen"] = list(dict.fromkeys([*whole["unseen"], *self._gaps(whole)]))
        return whole

    def _in_order(self, keys: Sequence[str]) -> List[str]:
        """Order processes by their start, but those that ran side by side by what they ran."""
        entries = sorted((self._started[key] for key in keys), key=lambda entry: entry["began"])
        stretches: List[List[Entry]] = []
        for entry in entries:
            pair = {entry["program"], stretches[-1][0]["program"]} if stretches else set()
            if pair and pair <= self._side_by_side and self._overlaps(stretches[-1], entry):
                stretches[-1].append(entry)
            else:
                stretches.append([entry])
        return [
            entry["started"]
            for stretch in stretches
            for entry in sorted(stretch, key=lambda each: (each["program"], each["arguments"]))
        ]

    def _overlaps(self, stretch: Sequence[Entry], entry: Entry) -> bool:
        ends = (self._records.get(each["started"], {}).get("ended_at") for each in stretch)
        return any(end is None or end > entry["began"] for end in ends)

    def _calls(self, key: str, record: Record, starts: Sequence[Tuple[float, int]]) -> List[Any]:
        """Return a process's calls, with each child's at the point where it was started."""
        own, calls, taken = record.get("calls", []), [], 0
        keys = [child for child, entry in self._started.items() if entry["parent"] == key]
        for child in self._in_order(keys):
            began = self._started[child]["began"]
            position = max((count for time, count in starts if time <= began), default=len(own))
            theirs = self._records.get(child, {})
            calls += own[taken:position] + self._calls(child, theirs, theirs.get("starts", ()))
            taken = max(taken, position)
        return [*calls, *own[taken:]]

    def _settle_error(self, whole: Record) -> None:
        """The first program that failed is the run's error, even if a pipe or `;` hid that."""
        if self._family.register.entries("enough"):
            whole["error"] = None
            return
        first: Optional[Dict[str, Any]] = None
        last = None
        # Those of a notebook's cells that raised, and after which it went on.
        passed = {key for e in self._family.register.entries("passed") for key in e["passed"]}
        for key, record in self._records.items():
            last, program = record["error"], self._started[key]["program"]
            if (
                last is not None
                and key not in passed
                and _is_lost_work(record, self._is_stage(key))
            ):
                first = first or last
            elif last is not None:
                message = f"{last['type']}: {last['message']}".partition("\n")[0][:_LONGEST_ERROR]
                about = {"role": "printed", "type": "text", "place": last["place"]}
                _put(whole, names.CAUGHT + program, message, about)
        is_due_to_child = whole["error"] and whole["error"]["type"] in _FAILURES_OF_CHILDREN
        if is_due_to_child and last is not None and last["type"] != "SystemExit":
            first = first or last
        whole["error"] = first or whole["error"]

    def _is_stage(self, key: str) -> bool:
        """Whether the command itself named the program, and no library or inline code did."""
        entry = self._started[key]
        return (
            bool(self._job["shell"]) and entry["parent"] == JOB and entry["program"] not in INLINE
        )

    def _gaps(self, whole: Record) -> List[str]:
        gaps = [entry["gap"] for entry in self._family.register.entries("gap")]
        gaps += sorted(
            f"starts {entry['program']}, which was killed or left running, so its work is unknown"
            for key, entry in self._started.items()
            if key not in self._records
        )
        if self._job["shell"] and not self._started:
            gaps.append("started no Python program")
        # A service only loads its model. Behind one of these, a stage may have been skipped.
        has_stages = any(entry["program"] in _SKIP_STAGES for entry in self._started.values())
        for model in _never_fitted(whole) if has_stages else ():
            gaps.append(f"used a stored {model} that it did not train: have it run the training")
        ran = {os.path.normpath(file) for each in self._records.values() for file in each["code"]}
        for file in self._job["may_skip"]:
            if os.path.normpath(os.path.join(self._job["root"], file)) not in ran:
                gaps.append(f"did not run {file}, for a stored file or a frozen stage")
        return gaps


def _never_fitted(whole: Record) -> List[str]:
    """Return the classes that answered without a fit, as after a tool skipped a stage."""
    calls = whole["calls"]
    fitted = {call["subject"] for call in calls if call.get("method") in FITS}
    is_model_saved = any(
        name.startswith(names.WRITTEN) and "/answers" in name for name in whole["values"]
    )
    if is_model_saved and whole["omitted"]:
        return []  # its fit may be among the calls that were left out
    asked = (c for c in calls if c.get("method") in PREDICTING and "fitted" in c["inputs"])
    return sorted({call["subject"] for call in asked if "parent" not in call} - fitted)


def _is_lost_work(record: Record, is_stage: bool) -> bool:
    """Otherwise it was a question, as in `python -c "import x" || ...`, and the answer a value."""
    error = record["error"]
    if error["type"] == "SystemExit":
        return bool(record["uses_scikit_learn"])
    is_in_file = error["place"] is not None and error["place"]["file"] not in INLINE
    return is_stage or is_in_file or bool(record["calls"])


def _joined_exports(own: Dict[str, Any], theirs: Dict[str, Any]) -> Dict[str, Any]:
    """What was sighted adds up. The job's `cpu` already counts its children."""
    joined = {**theirs, **own, "variables": sorted({*own["variables"], *theirs["variables"]})}
    if "sightings" in theirs:
        joined["sightings"] = [*own["sightings"], *theirs["sightings"]]
        joined["members"] = {**own["members"], **theirs["members"]}
    return joined


def _add_values(whole: Record, record: Record) -> None:
    """The job alone knows which files are left at the end, and has taken their values."""
    of_files = {name for reading in record.get("readings", ()) for name in reading["made"]}
    for name, value in record["values"].items():
        about = record["about"][name]
        if name not in of_files and not (name in whole["values"] and about.get("excuse")):
            _put(whole, name, value, about)


def _put(whole: Record, name: str, value: Any, about: Dict[str, Any]) -> None:
    unique, count = name, 1
    while unique in whole["values"]:
        count += 1
        unique = f"{name}~{count}"
    whole["values"][unique], whole["about"][unique] = value, about
