"""Where a search stands: its two sides, and what it has found."""

from collections import Counter
from collections.abc import Sequence

from harness.explain.crossing import Blame
from harness.explain.editing.modules import adds_code
from harness.explain.finding import Blamer, FoundCause, findings_of
from harness.explain.lab import Lab, Setup
from harness.explain.moves import Edit
from harness.explain.proof import Move, applied
from harness.explain.propose import Evidence
from harness.explain.propose.catalogue import load_catalogue
from harness.explain.raising import Raises
from harness.explain.reseeding import measure_reseeding
from harness.explain.roots import Divergence
from harness.explain.search.mending import Remedy, mend
from harness.explain.symptoms import CallDiffers, RecordedSymptom
from harness.records import Cause, Place

Site = tuple[str, Place | None]

_NOT_SHOWN = " The edit gets past that, but was not shown to give the old result."


class State:
    """`old` and `new` change as it goes, so that what one cause was hiding comes to light."""

    def __init__(
        self, lab: Lab, old: Setup, new: Setup, blamer: Blamer | None, is_porting: bool
    ) -> None:
        self.lab, self.old, self.new = lab, old, new
        self.explains = blamer is not None  # otherwise only edits are sought
        self.blamer = blamer or (lambda _: Blame(None))
        self.is_porting = is_porting
        self.findings: list[FoundCause] = []
        self.edits: list[Edit] = []  # in the order in which they were made
        self.unconfirmed: list[tuple[Raises, Remedy]] = []  # their results were not yet seen
        self._unproved: list[tuple[Raises, Remedy, FoundCause]] = []
        self.past_errors: Setup | None = None  # the new side, as it first ran to its end
        self.edits_past_errors = 0  # how many edits it had by then
        self.tries_only_defaults = (
            False  # no result differs, so only an evident default is worth an edit
        )
        self.is_bypassing = False  # a statement is left out
        self.tried: dict[object, int] = {}  # errors, with how many edits there were by then
        self.mended_at: Counter[Place | None] = Counter()  # how many errors, at each statement
        self.concluded: set[object] = set()  # errors that stay
        self.settled: set[Site] = set()  # calls that stay different
        self.handed_in: set[Site] = set()

    @property
    def divergence(self) -> Divergence:
        return self.lab.diverge(self.old, self.new)

    def evidence(self, symptom: RecordedSymptom) -> Evidence:
        defaults = [default for edit in self.edits for default in edit.defaults]
        return Evidence(
            symptom, load_catalogue(), defaults, self.is_porting, self.tries_only_defaults
        )

    def look_closer(self) -> bool:
        """Record the calls in workers and past a bound too. Return whether that is a change."""
        is_cut_short = any(self.lab.run(side).omitted for side in (self.old, self.new))
        if self.old.intervention.trace or not is_cut_short:
            return False
        self.old, self.new = self.old.intervened(trace=True), self.new.intervened(trace=True)
        return True

    def mend(self, symptom: RecordedSymptom) -> bool:
        """Keep the best remedy for the symptom. Return whether there is one."""
        remedy = mend(self.evidence(symptom))
        if remedy is not None:
            self.keep(symptom, remedy)
        return remedy is not None

    def keep(self, symptom: RecordedSymptom, remedy: Remedy) -> None:
        findings = findings_of(symptom, remedy.moves, remedy.proof, self.blamer)
        first, seeds = findings[0], self.lab.seeds
        # The search goes on with such edits in any case, since they uncover the later causes.
        is_exact_only = not isinstance(symptom, Raises) and adds_code(
            symptom.new.scenario, remedy.setup.scenario
        )
        for finding in findings:
            finding.is_exact_only = is_exact_only
        stays = is_exact_only and self.is_porting and not self.lab.is_exact
        if isinstance(symptom, CallDiffers) and (seeds or stays) and self.explains:
            sides = symptom.old, symptom.new
            first.cause.reseeding = measure_reseeding(self.lab, sides, symptom.name, seeds=seeds)
        if isinstance(symptom, Raises):
            first.words = symptom.words
            is_complete = remedy.proof is not None and remedy.proof.is_complete
            after = self.lab.diverge(self.old, remedy.setup)
            if remedy.proof is None:
                first.is_doubtful = True
                self._unproved.append((symptom, remedy, first))
            elif not is_complete or (after.differences and after.only_state_differs):
                self._check_on_old_side(symptom, remedy, first)
            if not is_complete and first.edits:
                self.unconfirmed.append((symptom, remedy))
        self.add(findings)
        self.new = remedy.setup

    def admit_unproved(self) -> bool:
        """Tell of the edits that have no proof. Return whether that changed the old side.

        This waits until no more edits are found: an edit that means something else on the old
        release may still be the right one for the new.
        """
        old, unproved, self._unproved = self.old, self._unproved, []
        for error, remedy, finding in unproved:
            control = self._control(remedy)
            if control is None or error.disturbs(control) is None:
                finding.cause.summary += _NOT_SHOWN
            elif self._distance(control, self.new) < self._distance(self.old, self.new):
                finding.cause.summary += " The edit gets past that, but computes something else."
                finding.is_doubtful = False
                self._take_as_old_side(control, finding)
            else:
                finding.cause.summary += f"{_NOT_SHOWN} {old.release} reads the edit otherwise."
        return self.old != old

    def _control(self, remedy: Remedy) -> Setup | None:
        """Return the old side with the remedy's edits, if they can be made there."""
        control = applied(self.lab, self.old, [move for move in remedy.moves if move.is_neutral])
        return None if control == self.old else control

    def _distance(self, first: Setup, second: Setup) -> float:
        return sum(each.size for each in self.lab.diverge(first, second).differences)

    def withdraw(self, remedy: Remedy) -> None:
        """Forget a remedy's edits, and the findings that have no others."""

        def is_kept(move: Move) -> bool:
            return all(move is not other for other in remedy.moves)

        self._unproved = [each for each in self._unproved if each[1] is not remedy]
        self.edits = list(filter(is_kept, self.edits))
        self.findings = [f for f in self.findings if not f.moves or any(map(is_kept, f.moves))]
        for finding in self.findings:
            finding.moves = list(filter(is_kept, finding.moves))

    def _check_on_old_side(self, error: Raises, remedy: Remedy, finding: FoundCause) -> None:
        """An edit's own mark on a model must not pass for a change in the release.

        The old release may read the edit otherwise, as where a default was another then. What it
        gives with the edit is then no result of the user's, and must not become the aim.
        """
        control = self._control(remedy)
        if control is None or error.disturbs(control) is None:
            finding.is_doubtful = True
            return
        is_further = self._distance(control, remedy.setup) > self._distance(self.old, remedy.setup)
        if not (is_further or error.disturbs(control)):
            self._take_as_old_side(control, finding)

    def _take_as_old_side(self, control: Setup, finding: FoundCause) -> None:
        if marks := self.lab.diverge(self.old, control).differences:
            finding.cause.summary += f" On {self.old.release} the edit shows: {marks[0].summary}."
            self.old, finding.is_open = control, True

    @property
    def plain_edits(self) -> list[Edit]:
        """The edits but those that add code or data only to restore numbers."""
        exact = [edit for each in self.findings if each.is_exact_only for edit in each.edits]
        return [edit for edit in self.edits if all(edit is not other for other in exact)]

    def give_up(self, summary: str, subject: str = "", places: Sequence[Place] = ()) -> None:
        cause = Cause(kind="unexplained", subject=subject, summary=summary)
        self.add([FoundCause(cause, [*places])])

    def add(self, findings: Sequence[FoundCause]) -> None:
        """One cause that shows on several lines is told once. The next gets a new budget."""
        log = self.lab.take_log() if findings else []
        self.lab.budget.renew()
        for finding in findings:
            finding.cause.experiments = list(log)
            self.edits += finding.edits
            twin = next((known for known in self.findings if _is_same(known, finding)), None)
            if twin is None:
                self.findings.append(finding)
            else:
                twin.places += [place for place in finding.places if place not in twin.places]
                twin.moves += finding.moves
                twin.calls = twin.calls | finding.calls
                twin.is_doubtful |= finding.is_doubtful


def _is_same(known: FoundCause, other: FoundCause) -> bool:
    fields = ("kind", "subject", "fix", "drop", "verified")
    is_alike = all(getattr(known.cause, name) == getattr(other.cause, name) for name in fields)
    is_alike &= known.is_exact_only == other.is_exact_only
    if known.cause.kind in ("dependency", "unexplained"):
        return is_alike and known.cause.summary == other.cause.summary
    return is_alike and known.is_open == other.is_open
