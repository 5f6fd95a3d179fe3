"""Say how far the evidence goes where no edit undoes a symptom: to a package, or to a call."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from packaging.version import Version

from harness.compare import inputs_identical
from harness.explain.api import is_literal, is_placeholder
from harness.explain.crossing import Blame
from harness.explain.editing.program import unparsed
from harness.explain.feeding import feeding
from harness.explain.finding import (
    Blamer,
    FoundCause,
    changelog_link,
    raising,
    versions_of,
    warning_at,
)
from harness.explain.moves import SetDefault
from harness.explain.proof import Proof, concluded
from harness.explain.propose import Evidence
from harness.explain.propose.candidates import NO_EFFECT
from harness.explain.raising import Raises
from harness.explain.replay import replayed
from harness.explain.reseeding import measure_reseeding
from harness.explain.symptoms import CallDiffers, ResultsDiffer
from harness.explain.upstream import find_upstream, find_upstream_of_attribute
from harness.records import Cause, Place
from harness.releases.release import PROJECT
from harness.text import listing

NO_EDIT = "No edit was found that gives the old numbers."
NO_SETTING = "No setting was found that undoes this."


def _beyond_the_host(evidence: Evidence) -> str:
    """Return a sentence on files that ran, but that the harness's own Python cannot parse."""
    symptom = evidence.symptom
    python = symptom.divergence.old.python
    scenario = symptom.new.scenario
    named = [scenario.path, *(place.file for place in symptom.places if place)]
    files = unparsed(scenario, sorted({f for f in named if f.endswith((".py", ".ipynb"))}))
    if not files or not python or Version(python).release[:2] <= sys.version_info[:2]:
        return ""
    minor = python.rpartition(".")[0]
    return (
        f" No edit could be tried in {listing(files, 3)}, whose syntax is newer than the Python "
        f"that runs the harness. Install the harness on Python {minor} or later."
    )


def of_error(evidence: Evidence, symptom: Raises, blamer: Blamer) -> list[FoundCause]:
    broken, blame = symptom.breakage, blamer(symptom)
    findings = _dependencies(
        evidence, blame, symptom.failure.place if broken.sort != "other" else None
    )
    for finding in findings:
        finding.cause.summary = f"{raising(symptom)} {finding.cause.summary}"
    if blame.scikit_learn is False:
        return findings
    # Which value is at fault is only read from the wording, so the call alone is named.
    subject = broken.owner if broken.sort == "value" else broken.subject
    cause = Cause(kind="api", subject=subject, quote=broken.quote)
    cause.summary = f"{raising(symptom)} {NO_EDIT}{_beyond_the_host(evidence)}"
    found = symptom.divergence
    call = found.news.get(broken.failure.call or "")
    is_fed_alike = (
        call is None or call.name not in found.olds or found.ledger.is_fed_alike(call.name)
    )
    is_its_own = broken.sort in ("import", "keyword", "positional") or (call and is_fed_alike)
    is_its_own = is_its_own or any(
        each.subject == broken.owner for each in found.old.calls if broken.sort == "attribute"
    )
    # A library's `assertEqual` only tells of a difference that arose elsewhere.
    package = "" if symptom.failure.type == "AssertionError" else evidence.raiser(symptom)
    versions = versions_of(package, symptom.old, symptom.new) if package else None
    if third := _third_library(evidence, symptom):
        cause.subject = third
        cause.summary += (
            f" The error is inside {third} {symptom.new.environment.packages[third]}, so it takes "
            "another version of that, and no edit of your code."
        )
        cause = concluded(cause, blame.proof(symptom))
    elif blame.scikit_learn is None and package != PROJECT and versions:
        cause.kind, cause.subject, cause.versions = "dependency", package, versions
        cause.summary += f" {package} raises it, but could not be swapped on its own."
    elif is_its_own and subject:
        cause = concluded(cause, blame.proof(symptom))
        cause.link = changelog_link(symptom.new.release) if blame.scikit_learn else ""
    else:
        cause.kind, cause.subject = "unexplained", ""
        cause.summary += " It is scikit-learn's doing." if blame.scikit_learn else ""
    place = broken.place if broken.name else symptom.failure.place
    findings.append(FoundCause(cause, [place] if place else []))
    return findings


def _third_library(evidence: Evidence, symptom: Raises) -> str:
    """Return the library whose own import of something from scikit-learn fails, if one's does."""
    failure = symptom.failure
    is_import = failure.type in ("ImportError", "ModuleNotFoundError")
    if not (is_import and failure.in_library and "sklearn" in failure.message):
        return ""
    folders = re.findall(r'File "(\w+)/', failure.traceback)
    package = evidence.package(folders[-1]) if folders else ""
    return package if package in symptom.new.environment.packages.keys() - {PROJECT} else ""


def of_call(
    evidence: Evidence, symptom: CallDiffers, blamer: Blamer, earlier: Sequence[FoundCause]
) -> list[FoundCause]:
    call = symptom.call
    family = symptom.divergence.family([symptom.divergence.outermost(symptom.name).name])
    is_edited = any(each.is_doubtful and each.calls & family for each in earlier)
    alone, is_replayed = replayed(symptom, evidence.defaults)
    what = call.subject + (f".{call.method}" if call.method else "")
    places = [call.place] if call.place else []
    if is_replayed and alone is None:
        summary = (
            f"{what} gives the same on both sides for identical inputs. Here it magnifies "
            "rounding differences in its inputs, or depends on something that was not recorded."
        )
        findings = _dependencies(evidence, blamer(symptom), None)
        return findings or [
            FoundCause(Cause(kind="unexplained", subject=call.subject, summary=summary), places)
        ]
    blame = blamer(alone or symptom)
    findings = _dependencies(evidence, blame, None if evidence.is_users(call) else call.place)
    if blame.scikit_learn is False:
        return findings
    cause = Cause(kind="implementation", subject=call.subject)
    moved = symptom.divergence.differences_in({symptom.name})[0].summary
    cause.summary = f"{what} gives other output for the same inputs ({moved}). {NO_SETTING}"
    cause.summary += _beyond_the_host(evidence)
    if not call.api[0].startswith("sklearn."):
        cause.kind = "unexplained"
        cause.summary += " It is not scikit-learn's own."
    elif isinstance(proof := _proof_or_doubt(alone or symptom, blame, is_edited), str):
        cause.summary += f" {proof}"
    else:
        cause = concluded(cause, proof)
        cause.summary = cause.summary.replace(
            "inputs (", "inputs, parameters and dependencies (", 1
        )
    is_told = any((f.cause.kind, f.cause.subject) == (cause.kind, cause.subject) for f in earlier)
    if cause.kind == "implementation":
        first = blame.alike[1] if blame.alike else symptom.new
        cause.link = changelog_link(first.release)
        if first.environment.release != symptom.new.environment.release:
            cause.summary += f" It starts at scikit-learn {first.environment.release}."
    if cause.kind == "implementation" and not is_told:
        one, lab = alone or symptom, symptom.lab
        if blame.alike and not is_edited:
            outer = symptom.divergence.outermost(symptom.name).subject
            cause.upstream = find_upstream(lab, *blame.alike, one.name, within=outer)
        whole, cheaper = (symptom.old, symptom.new), (one.old, one.new, one.name)
        cause.reseeding = measure_reseeding(
            lab, whole, symptom.name, alone=cheaper, seeds=lab.seeds
        )
    return [FoundCause(cause, places, calls=symptom.calls), *findings]


def _proof_or_doubt(symptom: CallDiffers, blame: Blame, is_edited: bool) -> Proof | str:
    """Return the proof that the call's own code is the cause, or else why there is none."""
    if is_edited:
        return "The edit that made it run could not be checked on the old release."
    if not blame.alike:
        return "A dependency could not be ruled out: no environment has both releases' packages."
    alike = symptom.between(*blame.alike)
    found = alike.divergence
    excused = found.ledger.rules.fixed_parameters
    for name in {alike.name, alike.fits[0].name}:
        if not inputs_identical(found.olds[name], found.news[name], excused):
            return "Its inputs differ in their last digits, which may be the reason."
    if any(alike.name in note for note in found.new.omitted):
        return "It makes too many calls for all of them to be compared."
    inner = [
        {c.subject for c in run.calls if c.parent == alike.name and c.method in ("split", "fit")}
        for run in (found.old, found.new)
    ]
    if inner[0] != inner[1]:
        return f"It no longer uses the same inside: {listing(sorted(inner[0] ^ inner[1]))}."
    was, now = (fit.in_effect for fit in alike.fits)
    other = [n for n in was.keys() & now.keys() - NO_EFFECT - excused if was[n] != now[n]]
    if doubtful := sorted(
        name for name in other if not _is_idle(alike, name, was[name], now[name])
    ):
        return f"Its parameters in effect differ as well: {listing(doubtful)}."
    return blame.proof(symptom) or "Going back to the old scikit-learn alone does not undo it."


def _is_idle(symptom: CallDiffers, name: str, was: object, now: object) -> bool:
    """Say whether one side gives its own result with the other's value of a parameter."""
    if name in symptom.fits[0].given:
        return True  # the user passed the same, so what was made of it is the call's own work
    for side, value in ((symptom.new, was), (symptom.old, now)):
        if is_literal(value) and not is_placeholder(value):
            trial = SetDefault(".".join(symptom.call.api), name, value).apply(symptom.lab, side)
            fit = symptom.lab.diverge(side, trial).news.get(symptom.fits[0].name)
            has_taken = fit is not None and fit.in_effect.get(name) == value
            if has_taken and symptom.differs(side, trial) is False:
                return True
    return is_placeholder(was) and is_placeholder(now)


def of_results(
    evidence: Evidence, symptom: ResultsDiffer, blamer: Blamer, is_consequence: bool
) -> list[FoundCause]:
    """`is_consequence`: a cause that was told, and is not undone, may account for these."""
    blame = blamer(symptom)
    if blame.scikit_learn and blame.alike:
        # Some may be scikit-learn's and others not.
        found = symptom.lab.diverge(*blame.alike)
        others = symptom.origins - {found.origin_of(each) for each in found.differences}
        separate = replace(symptom, origins=others)
        blame = replace(blame, dependencies=blamer(separate).dependencies if others else [])
    findings = _dependencies(evidence, blame, None)
    if blame.scikit_learn is False or is_consequence:
        return findings
    found = symptom.divergence
    first = next(each for each in found.differences if found.origin_of(each) in symptom.origins)
    place, maker = _start(evidence, "")
    whose = "It is scikit-learn's doing, but no" if blame.scikit_learn else "No"
    summary = f"{whose} recorded call is where it starts: {first.summary}."
    summary += f" The first value to differ comes from {maker}." if maker else ""
    cause = Cause(kind="unexplained", subject="", summary=summary)
    if maker.startswith("sklearn."):  # the evidence reaches that call, and no further
        cause.kind, cause.subject = "implementation", ".".join(maker.split(".")[-2:])
        if blame.scikit_learn and blame.alike:
            cause.upstream = find_upstream_of_attribute(symptom.lab, *blame.alike, cause.subject)
    elif blame.scikit_learn is None and (package := evidence.package(maker)):
        cause.kind, cause.subject = "dependency", package
        cause.versions = versions_of(package, symptom.old, symptom.new)
    versions = versions_of("matplotlib", symptom.old, symptom.new)
    if blame.scikit_learn is None and versions and _is_only_drawn_otherwise(evidence, symptom):
        cause.kind, cause.subject, cause.versions = "dependency", "matplotlib", versions
        cause.summary = (
            f"The code draws the same values, but {first.summary}. "
            "matplotlib could not be swapped on its own."
        )
    return [*findings, FoundCause(cause, [place] if place else [])]


def _is_only_drawn_otherwise(evidence: Evidence, symptom: ResultsDiffer) -> bool:
    found = symptom.divergence
    moved = (each for each in found.differences if found.origin_of(each) in symptom.origins)
    makers = {evidence.package(lead.maker) for lead in evidence.comparison.leads if lead.is_value}
    is_drawn = all(found.ledger.key(each.name).channel == "figure" for each in moved)
    return is_drawn and makers <= {"matplotlib", "python"}  # such as the clock


def _dependencies(evidence: Evidence, blame: Blame, place: Place | None) -> list[FoundCause]:
    """Without a `place`, each is laid to the user's first statement whose effect differs."""
    findings, found = [], evidence.symptom.divergence
    for cause in blame.dependencies:
        own = place or _start(evidence, cause.subject)[0]
        places = [own] if own else []
        cause.quote = warning_at(found.old, found.new, places)
        findings.append(FoundCause(cause, places))
    return findings


def _start(evidence: Evidence, package: str) -> tuple[Place | None, str]:
    """Return where the difference starts, and in what. The package's own leads come first."""
    shown = evidence.symptom.places
    relevant = feeding(evidence.statements, shown)
    leads = [lead for lead in evidence.comparison.leads if lead.spot[0] in relevant or not shown]
    leads = [lead for lead in leads if evidence.package(lead.maker)]
    leads.sort(key=lambda lead: (evidence.package(lead.maker) != package, not lead.is_value))
    return (leads[0].spot[0], leads[0].maker) if leads else (shown[0] if shown else None, "")
