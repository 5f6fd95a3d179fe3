"""A file to which every process of a run adds what the others need to know of it.

An entry's first key says what it is: a process that `started` or `ended`,
a name's `claim`, a `gap` in what was seen, a `known` process id, or `enough` was run.
"""

import os
import time
from typing import Any, Dict, List, Optional, Set

from ..events import Entry, EventLog

FOLDER = "processes"  # within the job's
JOB = "job"  # stands for the job's own process


class Register(EventLog):
    def __init__(self, job_folder: str) -> None:
        self.folder = os.path.join(job_folder, FOLDER)
        super().__init__(os.path.join(self.folder, "register"))

    @property
    def exists(self) -> bool:
        """Whether the job has started any process."""
        return os.path.isdir(self.folder)

    def note(self, **entry: Any) -> None:
        os.makedirs(self.folder, exist_ok=True)
        self.add(**entry)

    def note_known(self) -> None:
        """Note that this process is accounted for. On Windows it may run within a launcher."""
        self.note(known=[os.getpid(), os.getppid()] if os.name == "nt" else [os.getpid()])

    def start(self, parent: str, program: str, arguments: List[str]) -> str:
        """Note that this process runs a program, and return the key that it goes by."""
        began = time.time()
        key = f"{os.getpid()}-{began:.6f}"
        self.note_known()
        self.note(started=key, parent=parent, program=program, arguments=arguments, began=began)
        return key

    def claim(self, name: str, key: str) -> int:
        """Return how many other processes wanted the name before the process `key` did."""
        self.note(claim=name, by=key)
        claimants = [entry["by"] for entry in self.entries("claim") if entry["claim"] == name]
        return len(set(claimants[: claimants.index(key)]))

    def side_by_side(self) -> Set[str]:
        """Return the programs that have so far run at the same time as one that is no ancestor."""
        found: Set[str] = set()
        running: Dict[str, Entry] = {}
        parents: Dict[Optional[str], str] = {}
        for entry in self.entries():
            running.pop(entry.get("ended", ""), None)
            if "started" in entry:
                parents[entry["started"]] = entry["parent"]
                ancestors = [entry["parent"]]
                while ancestors[-1] in parents:
                    ancestors.append(parents[ancestors[-1]])
                others = [other for key, other in running.items() if key not in ancestors]
                if others:
                    found.update(each["program"] for each in (entry, *others))
                running[entry["started"]] = entry
        return found
