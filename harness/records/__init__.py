"""What the stages hand to each other, and what is stored: runs, changes and the document."""

from harness.records.causes import Cause, Experiment
from harness.records.changes import (
    SEVERITIES,
    Change,
    Difference,
    Severity,
)
from harness.records.document import (
    FORMAT,
    Command,
    Document,
    HoldBack,
    Patch,
    SavedModelCell,
    ScenarioResult,
)
from harness.records.gate import Acceptance, AcceptedValue, Gate, Ruling
from harness.records.keys import Key, key_of
from harness.records.runs import (
    About,
    Call,
    Failure,
    Fingerprint,
    Place,
    Reading,
    Region,
    Role,
    Run,
    RunWarning,
    Status,
)
from harness.records.verdict import Comparison, Tone, Verdict

__all__ = [
    "FORMAT",
    "SEVERITIES",
    "About",
    "Acceptance",
    "AcceptedValue",
    "Call",
    "Cause",
    "Change",
    "Command",
    "Comparison",
    "Difference",
    "Document",
    "Experiment",
    "Failure",
    "Fingerprint",
    "Gate",
    "HoldBack",
    "Key",
    "Patch",
    "Place",
    "Reading",
    "Region",
    "Role",
    "Ruling",
    "Run",
    "RunWarning",
    "SavedModelCell",
    "ScenarioResult",
    "Severity",
    "Status",
    "Tone",
    "Verdict",
    "key_of",
]
