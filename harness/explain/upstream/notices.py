"""Join the lines under "Changed models" with the entries that they announce.

That section repeats a change, in other words or as a bare list of classes, and often leaves the
pull request to the full entry further down.
"""

from collections.abc import Sequence

from harness.explain.upstream.changelog import Entry
from harness.explain.upstream.topics import topic_of
from harness.explain.upstream.words import Vocabulary, stems

_OWN_WORDS = 8  # a line with fewer words only points to the entry


def repeated_by(notice: Entry, entries: Sequence[Entry], vocabulary: Vocabulary) -> list[Entry]:
    """Return the full entries of the same change, known by its pull request or by its words."""
    full = [entry for entry in entries if not entry.changes_models]
    if notice.pull_requests:
        return [entry for entry in full if set(entry.pull_requests) & set(notice.pull_requests)]
    repeated = _repeating(notice, _related(notice, entries), vocabulary)
    if repeated is None and not is_pointer(notice):
        # The entry may name other classes, but not those of another package.
        packages = {part for target in notice.references for part in target.split(".")}
        nearby = [entry for entry in full if entry.module in packages or not packages]
        repeated = _repeating(notice, nearby, vocabulary, least=2)
    return [repeated] if repeated else []


def pointed_to(notice: Entry, entries: Sequence[Entry], near: Sequence[Entry]) -> list[Entry]:
    """Return the full entries that `notice` may mean.

    They are of its kind, and name its classes or are among `near`, which name code that those use.
    """
    if notice.pull_requests:
        return []
    related = list(dict.fromkeys([*_related(notice, entries), *near]))
    alike = [entry for entry in related if _is_of_kind(entry, notice)]
    # What is announced as a fix is sometimes listed as an enhancement.
    could_be_it = any(topic_of(entry) == "results" or not notice.is_fix for entry in alike)
    return alike if could_be_it else related


def is_pointer(notice: Entry) -> bool:
    """Whether the line is too short to tell a reader what changed."""
    return not notice.pull_requests and len(own_words(notice)) < _OWN_WORDS


def own_words(entry: Entry) -> set[str]:
    """Return the stems of the entry's words, but for those of the names that it links to."""
    return stems(entry.text) - stems(" ".join(entry.references))


def _related(notice: Entry, entries: Sequence[Entry]) -> list[Entry]:
    subjects = _subjects(notice)
    full = (entry for entry in entries if not entry.changes_models)
    return [entry for entry in full if subjects & {entry.module, *_subjects(entry)}]


def _subjects(entry: Entry) -> set[str]:
    """A link to a method counts for its class."""
    subjects = set()
    for target in entry.references:
        owner, _, last = target.rpartition(".")
        owner = owner.rpartition(".")[2]
        subjects.add(owner if owner[:1].isupper() else last)
    return subjects


def _is_of_kind(entry: Entry, notice: Entry) -> bool:
    return bool(entry.tags & notice.tags) if notice.tags else entry.is_fix == notice.is_fix


def _repeating(
    notice: Entry, entries: Sequence[Entry], vocabulary: Vocabulary, least: float = 1
) -> Entry | None:
    """Return the entry that says much the same as `notice`, as no other pull request's does."""
    shared = {each: vocabulary.overlap(own_words(each), own_words(notice)) for each in entries}
    best = max(shared, key=shared.__getitem__, default=None)
    if best is None or shared[best] < least:
        return None
    others = [shared[each] for each in entries if each.pull_requests != best.pull_requests]
    return best if shared[best] >= 2 * max(others, default=0) else None
