"""What one script has fetched, so that only one of its runs sends anything.

The first run to ask for something new becomes the script's sender. The others get the answers that
it got, and wait for them while it is running. All of the state is in files, in a folder for each
script: `sender` names the sender's state folder, and the host adds `ended-ID` once a run is over.
"""

import contextlib
import hashlib
import os
import threading
import time
from typing import Any, Dict, List, Optional

SCRIPT = "HARNESS_SCRIPT"  # names the script that this process works for
FAILED = "failed"  # what `ended-ID` holds if the run did not get to its end
_PAUSE = 0.05  # seconds


def name_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def script_of(job: Dict[str, Any]) -> str:
    """Return what tells one script from another, however it was edited."""
    return name_of(job["shell"] or job["path"], list(job["arguments"]))


def ending_of(downloads: str, state: str) -> str:
    """Return the path of the file that says how the run with this state folder has ended."""
    return os.path.join(downloads, "ended-" + name_of(state))


class Transcript:
    def __init__(self, settings: Dict[str, Any]) -> None:
        self._downloads: str = settings["downloads"]
        self._state: str = settings["state"]
        # Any session of pytest may run any test, so each test has a sender of its own.
        test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0]
        self._folder = os.path.join(self._downloads, name_of(os.environ.get(SCRIPT), test))
        os.makedirs(self._folder, exist_ok=True)

    def note_asked(self, address: str) -> None:
        open(os.path.join(self._state, "asked-" + address), "wb").close()

    def add(self, address: str, turn: int, answer: str) -> None:
        """Note the file that holds the answer to the `turn`th request for an address."""
        self._create(os.path.join(self._folder, f"answer-{address}-{turn}"), answer)

    def answer_to(self, address: str, turn: int) -> Optional[str]:
        return _content(os.path.join(self._folder, f"answer-{address}-{turn}"))

    def latest_answer_to(self, address: str, turn: int) -> Optional[str]:
        earlier = (self.answer_to(address, each) for each in range(turn, -1, -1))
        return next((answer for answer in earlier if answer is not None), None)

    def may_send(self, address: str, turn: int) -> bool:
        """Wait until this run is the sender, or the sender has the answer or has ended."""
        senders = 0
        while True:
            path = os.path.join(self._folder, f"sender-{senders}")
            is_answered = self.answer_to(address, turn) is not None
            if not is_answered and (senders == 0 or self._has_asked_for_all()):
                self._create(path, self._state)
            sender = _content(path)
            if sender is None or sender == self._state:
                return sender is not None
            ending = _content(ending_of(self._downloads, sender))
            if ending == FAILED:
                senders += 1  # a run that has come the same way may go on from where it failed
            elif ending is None and not is_answered:
                time.sleep(_PAUSE)
            else:
                return False

    def _create(self, path: str, content: str) -> None:
        """The first process to write it counts, and none sees half of it."""
        draft = os.path.join(self._state, f"draft-{os.getpid()}-{threading.get_ident()}")
        with open(draft, "wb") as file:
            file.write(os.fsencode(content))
        with contextlib.suppress(FileExistsError):
            os.link(draft, path)
        os.unlink(draft)

    def _has_asked_for_all(self) -> bool:
        names: List[str] = os.listdir(self._folder)
        addresses = {name.split("-")[1] for name in names if name.startswith("answer-")}
        return all(os.path.exists(os.path.join(self._state, "asked-" + a)) for a in addresses)


def _content(path: str) -> Optional[str]:
    with contextlib.suppress(FileNotFoundError), open(path, "rb") as file:
        return os.fsdecode(file.read())
    return None
