"""What speaks for and against each entry of the changelog as the one behind a change."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.explain.upstream.changelog import Entry
from harness.explain.upstream.clues import Clues
from harness.explain.upstream.conditions import conditions_of
from harness.explain.upstream.needs import misses_needs
from harness.explain.upstream.notices import is_pointer, own_words, pointed_to, repeated_by
from harness.explain.upstream.scope import Scope, is_code, is_listed_elsewhere, scope_of
from harness.explain.upstream.topics import topic_of
from harness.explain.upstream.words import Vocabulary, stems
from harness.probe.capture.targets import METHODS
from harness.probe.upstream.releases import short_name

_MOST = 2  # signs of one kind; more of them say the same thing again
_LENT = {"announced", "chosen", "output", "symptom", "function", "changed names", "changed words"}


@dataclass
class Candidate:
    entry: Entry
    scope: Scope | None
    signs: dict[str, float] = field(default_factory=dict)  # how many there are of each kind
    stands_for: list[Entry] = field(default_factory=list)  # the entries that it may announce


def candidates(entries: Sequence[Entry], clues: Clues) -> list[Candidate]:
    """Return the entries that name the changed code or come near it, each with its signs."""
    vocabulary = Vocabulary(entry.text for entry in entries)
    found = {entry: _candidate(entry, clues, vocabulary) for entry in entries}
    near = [e for e in entries if found[e].scope in ("own", "shared") and not e.changes_models]
    for notice in [each for each in found.values() if each.entry.changes_models and each.scope]:
        repeated = repeated_by(notice.entry, entries, vocabulary)
        helpers = near if notice.scope == "own" else []
        notice.stands_for = repeated or pointed_to(notice.entry, entries, helpers)
        if "unmet" not in notice.signs and notice.scope != "remote":
            for entry in notice.stands_for:
                (_join if repeated else _point)(notice, found[entry])
        if is_pointer(notice.entry) or (repeated and not notice.entry.pull_requests):
            del found[notice.entry]
    return [_settled(each, clues) for each in found.values() if each.scope]


def _settled(candidate: Candidate, clues: Clues) -> Candidate:
    """Add and drop the signs that depend on what the notices lent."""
    signs = candidate.signs
    if "announced" in signs:  # that it moves results is then no news
        signs.pop("fix", None)
    # Related classes have the same settings, so for them the changed lines decide, if known.
    fits_code = {"cited", "function", "changed names"} & set(signs)
    if candidate.scope == "shared" and clues.changed_code and not fits_code:
        signs["other lines"] = max(1 - signs.get("changed words", 0), 0)
    return candidate


def _candidate(entry: Entry, clues: Clues, vocabulary: Vocabulary) -> Candidate:
    signs = _signs(entry, clues)
    scope = scope_of(entry, clues)
    if scope is None and "chosen" in signs and entry.module == clues.package:
        scope = "remote"
    # A condition may be misread, so an entry that fails one can still stand in another's way.
    if scope in ("own", "shared") and "no results" not in signs:
        signs |= _code_words(entry, clues, vocabulary)
    return Candidate(entry, scope, {kind: float(count) for kind, count in signs.items() if count})


def _join(notice: Candidate, full: Candidate) -> None:
    """Give an entry what speaks for the line under "Changed models" that repeats it."""
    if notice.scope == "own" or full.scope is None:
        full.scope = notice.scope
    for kind in {"no results", "addition", "unstated"} - set(notice.signs):
        full.signs.pop(kind, None)
    for kind in _LENT.intersection(notice.signs):
        full.signs[kind] = max(full.signs.get(kind, 0), notice.signs[kind])


def _point(notice: Candidate, full: Candidate) -> None:
    """Mark an entry as one of those that a line under "Changed models" may mean."""
    # A notice that is limited to a setting points to an entry that is limited too.
    is_limited = [bool({"chosen", "mentioned"} & set(each.signs)) for each in (notice, full)]
    if is_limited == [True, False] and len(notice.stands_for) > 1:
        return
    if is_limited[1] and "chosen" in notice.signs and "chosen" not in full.signs:
        return  # the entry has the parameter, but not the notice's value of it
    full.signs["announced"] = 1
    if is_limited == [True, True] and full.scope == "remote":
        full.scope = "shared"
    full.scope = full.scope or "remote"
    if not notice.entry.is_fix and not full.entry.is_fix:
        full.signs.pop("addition", None)  # upstream says that a speed-up moves numbers too


def _signs(entry: Entry, clues: Clues) -> dict[str, float]:
    conditions = conditions_of(entry, clues)
    topic = topic_of(entry)
    cited = {int(number) for number in re.findall(r"[#/](\d{4,})\b", clues.changed_code)}
    return {
        **{kind: min(conditions.count(kind), _MOST) for kind in conditions},
        "unstated": misses_needs(entry, clues),
        "announced": entry.changes_models,
        "function": any(_names_function(entry, name, clues) for name in clues.functions),
        "cited": bool(cited & entry.numbers),
        "fix": entry.is_fix,
        topic: topic != "results",
        "elsewhere": is_listed_elsewhere(entry, clues),
    }


def _code_words(entry: Entry, clues: Clues, vocabulary: Vocabulary) -> dict[str, float]:
    """Compare the entry's words with the edits that make the change, and with the idle ones."""
    places = [name.rpartition(".")[2] for name in clues.functions]
    places += [name.partition(":")[0].rpartition(".")[2] for name in clues.functions]
    changed = stems(" ".join([clues.changed_code, *places])) - stems(clues.subject)
    idle = stems(clues.idle_code) - changed - stems(clues.subject)
    in_changed, in_idle = (vocabulary.overlap(own_words(entry), code) for code in (changed, idle))
    surplus = in_idle - in_changed  # under one rare word, it is chance
    names = (entry.quoted | {word for word in entry.words if "_" in word}) - {clues.subject}
    names -= {part for target in entry.references for part in target.split(".")}
    return {
        "changed names": not names.isdisjoint(re.findall(r"\w+", clues.changed_code)),
        "changed words": min(in_changed, _MOST),
        "idle words": min(surplus, _MOST) if surplus >= 1 else 0,
    }


def _names_function(entry: Entry, function: str, clues: Clues) -> bool:
    owner, _, name = short_name(function).rpartition(".")
    if name in METHODS:
        return name != "fit" and f"{owner}.{name}" in entry.source
    if name == clues.subject or name.startswith("__") or not is_code(name):
        return False
    # A name of several words may be spelled out, as in "the average path length".
    spelled = re.escape(name.strip("_")).replace("_", "[_ ]")
    return bool(re.search(rf"\b_?{spelled}_?\b", entry.source))
