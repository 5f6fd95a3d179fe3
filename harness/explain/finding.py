"""A cause, with the moves that undo it. This is the one place where a proof becomes a cause."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from packaging.version import Version

from harness.compare import describe_failure
from harness.explain.crossing import Blame
from harness.explain.editing.diffs import unified_diff
from harness.explain.lab import Setup
from harness.explain.moves import Claim, Edit
from harness.explain.proof import Move, Proof, concluded
from harness.explain.raising import Raises
from harness.explain.symptoms import RecordedSymptom, ResultsDiffer
from harness.records import Cause, Failure, Place, Run
from harness.releases.release import PROJECT

# Which package makes the difference, by experiment. It says nothing where none can be made.
Blamer = Callable[[RecordedSymptom], Blame]


@dataclass
class FoundCause:
    cause: Cause
    places: list[Place]
    moves: list[Move] = field(default_factory=list)
    calls: set[str] = field(default_factory=set)  # those whose old numbers the fix must give
    is_open: bool = True  # what it causes still differs, once the edits are made
    is_doubtful: bool = False  # its edit was not shown to mean what the old code meant
    words: Sequence[str] = ()  # those that its edit spells otherwise
    symptom: RecordedSymptom | None = None  # what its edit undoes
    failure: Failure | None = None  # the error that it is the cause of, if it is of one
    is_exact_only: bool = False  # its edit adds code or data that serves only to restore numbers

    @property
    def edits(self) -> list[Edit]:
        return [move for move in self.moves if isinstance(move, Edit)]


def findings_of(
    symptom: RecordedSymptom, moves: Sequence[Move], proof: Proof | None, blamer: Blamer
) -> list[FoundCause]:
    """Return a finding for each claim among the moves. Without a proof, none is verified."""
    if isinstance(symptom, ResultsDiffer) and proof:
        symptom = symptom.narrowed(proof.setup)
    findings: list[FoundCause] = []
    for move in moves:
        claim = getattr(move, "claim", None)
        if claim is None or (findings and getattr(move, "is_follow_up", False)):
            _join(findings[-1], move, claim or Claim(""))
            continue
        cause = _cause(symptom, move, claim, proof, blamer)
        places = list(claim.places or symptom.places[:1])
        if isinstance(symptom, Raises) and symptom.breakage.sort == "import":
            places = symptom.places[:1]
        is_open = proof is None or not isinstance(move, Edit)
        findings.append(FoundCause(cause, places, [move], symptom.calls, is_open))
        findings[-1].symptom = symptom
        findings[-1].failure = symptom.failure if isinstance(symptom, Raises) else None
    return findings


def _join(finding: FoundCause, move: Move, claim: Claim) -> None:
    """Add a move that only serves the one before it, and so shows no change of its own."""
    finding.moves.append(move)
    finding.places += [place for place in claim.places if place not in finding.places]
    if claim.summary not in finding.cause.summary:
        finding.cause.summary += f" {claim.summary}"


def _cause(
    symptom: RecordedSymptom, move: Move, claim: Claim, proof: Proof | None, blamer: Blamer
) -> Cause:
    cause = Cause(kind=claim.kind, subject=claim.subject, summary=claim.summary, quote=claim.quote)
    cause.fix, cause.drop = None if claim.fix is None else dict(claim.fix), list(claim.drop)
    is_named = claim.kind in ("default", "data", "implementation")
    if isinstance(symptom, Raises):
        broken = symptom.breakage
        # An error may mention anything. What it names counts only if the move is about that too.
        is_about_it = broken.sort == "positional" or _is_about(move, claim, symptom)
        is_named |= is_about_it
        if claim.kind == "api" and is_about_it and broken.owner and not claim.drop:
            cause.subject = broken.subject
        elif claim.kind == "api" and broken.call and not (claim.summary or claim.drop):
            cause.subject = broken.call.subject
        cause.summary = f"{raising(symptom)} {claim.summary}".strip()
        cause.quote = claim.quote or broken.quote
    elif not cause.summary:
        cause.summary = f"On {symptom.new.release}, {claim.subject} no longer works as it did."
    package = claim.package if versions_of(claim.package, symptom.old, symptom.new) else ""
    is_lost = package not in (*symptom.new.environment.packages, "python")  # with another package
    if is_lost or not is_named:
        # The edit shows which statement it is. Whose change that is takes another experiment.
        blame = blamer(symptom)
        single = [each.subject for each in blame.dependencies if each.versions]
        if package not in single and blame.scikit_learn is not None:
            package = PROJECT if blame.scikit_learn else next(iter(single), "")
    if package == PROJECT and cause.kind != "default":
        cause.link = changelog_link(symptom.new.release)
    elif package and package != PROJECT:
        cause.kind, cause.subject = "dependency", package
        cause.versions = versions_of(package, symptom.old, symptom.new)
    cause.quote = cause.quote or warning_at(
        symptom.divergence.old, symptom.divergence.new, claim.places
    )
    return concluded(cause, proof if package else None)


def _is_about(move: Move, claim: Claim, symptom: Raises) -> bool:
    """Say whether the move sets what the error names, or takes that word out of the code."""
    name, before = symptom.breakage.name, symptom.new
    if not name:
        return False
    if name in (*(claim.fix or ()), *claim.drop) or claim.subject.endswith(f".{name}"):
        return True
    after = (move.apply(symptom.lab, before) or before).scenario
    word = re.compile(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])")
    lines = unified_diff(before.scenario, after).splitlines()
    removed, added = ([line for line in lines if line[:1] == sign] for sign in "-+")
    is_moved = symptom.breakage.sort == "import" and bool(word.search("".join(removed)))
    return is_moved or len(word.findall("\n".join(removed))) > len(word.findall("\n".join(added)))


def raising(symptom: Raises) -> str:
    """Return the sentence that tells of the error."""
    failed = symptom.divergence.new
    told = describe_failure(
        Run(release=failed.release, status="error", error=symptom.breakage.failure)
    )
    sentence = f"On {symptom.new.release} it {told.rstrip('.')}."
    if symptom.failure != failed.error:
        sentence += " That is caught, and the run goes on without the result."
    return sentence


def warning_at(old: Run, new: Run, places: Sequence[Place]) -> str:
    """Return the warning that announced a change at one of these statements, or came with it."""
    told = [w for w in old.warnings if w.deprecation] + [
        w for w in new.warnings if w not in old.warnings
    ]
    return next((" ".join(w.message.split()) for w in told if w.place in places[:1]), "")


def versions_of(package: str, old: Setup, new: Setup) -> tuple[str, str] | None:
    """Return the package's two versions, if they differ."""
    before, after = (
        side.environment.minor if package == "python" else side.environment.packages.get(package)
        for side in (old, new)
    )
    return (before or "none", after or "none") if before != after else None


def changelog_link(release: str) -> str:
    version = Version(release)
    major, minor = version.major, version.minor
    anchor = f"#version-{major}-{minor}-{version.micro}"
    return f"https://scikit-learn.org/stable/whats_new/v{major}.{minor}.html{anchor}"
