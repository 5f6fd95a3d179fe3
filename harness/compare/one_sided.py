"""The entries of what only one run has. It is a change, unless a library's layout explains it."""

from harness.compare.entries import NOT_REACHED, SAME, Entry
from harness.compare.pair import RunPair
from harness.compare.shifts import Shift
from harness.probe import excuses
from harness.records import Call, Key

_LABELS = ("index", "columns")  # of a table; an array in its place has none
_MEANS_TO_AN_END = ("fitted", "transformed", "split", "data")


def entry_of_value(pair: RunPair, key: Key) -> Entry:
    is_old = key.name in pair.old.values
    if excuse := _excuse(pair, key, is_old):
        return Entry("excused", excuse)
    if key.channel == "caught" and not key.part:
        error = (pair.old if is_old else pair.new).values[key.name]
        return _lone(is_old, f"{'no longer' if is_old else 'now'} catches {error}")
    return _lone(is_old, "is no longer there" if is_old else "is new")


def entry_of_call(pair: RunPair, call: Call) -> Entry:
    is_old = call.name in pair.old_calls
    if not pair.has_finished:
        return NOT_REACHED
    if call.name in pair.rules.variations:
        return Entry("unstable")
    if pair.rules.across_edits:
        return Entry("excused", excuses.EDIT)
    if pair.rules.has_optional_calls:
        return Entry("excused", excuses.LIBRARY_PART)
    return _lone(is_old, "is no longer called" if is_old else "is newly called")


def entry_of_errors(old: str, new: str) -> Entry:
    """Releases reword their messages, so two caught errors are the same if their types are."""
    before, after = old.partition(":")[0], new.partition(":")[0]
    if before == after:
        return SAME
    return Entry("changed", shift=Shift(f"catches {new}, where it caught {before}"))


def _lone(is_old: bool, words: str) -> Entry:
    return Entry("only old" if is_old else "only new", shift=Shift(words, 0.5))


def _excuse(pair: RunPair, key: Key, is_old: bool) -> str:
    other = pair.new if is_old else pair.old
    table = key.name.removesuffix(f"/{key.last_part}")
    if key.last_part in _LABELS and key.channel != "file" and table in other.values:
        return excuses.LIBRARY_PART
    if key.channel == "variable":
        return _excuse_of_variable(pair, key, is_old)
    calls = pair.old_calls.get(key.origin), pair.new_calls.get(key.origin)
    if pair.rules.across_edits and _is_due_to_edit(pair, key, is_old):
        return excuses.EDIT
    if key.is_output:
        return excuses.LIBRARY_PART if _is_model_state(pair, key, is_old) else ""
    if calls[0] is None or calls[1] is None:
        if key.is_joined:
            is_attribute = pair.about[key.name].role == "fitted"
            return excuses.LIBRARY_PART if is_attribute and _has(pair, key, not is_old) else ""
        return excuses.LIBRARY_PART if pair.rules.has_optional_calls else ""
    is_own = calls[0].is_users and not pair.about[key.name].is_attribute
    if calls[0].raised or calls[1].raised or is_own:
        return ""
    # Code that reads a removed attribute or key fails, or shows that in what it puts out.
    is_named = any(not step.isdigit() for step in key.part.split("/") if step)
    return excuses.LIBRARY_PART if is_named else ""


def _excuse_of_variable(pair: RunPair, key: Key, is_old: bool) -> str:
    """An edit may rename a variable, and a release may have it hold a kind that is not recorded."""
    if not _has(pair, key, in_old=not is_old):
        return excuses.EDIT if pair.rules.across_edits else excuses.LIBRARY_PART
    return ""


def _is_due_to_edit(pair: RunPair, key: Key, is_old: bool) -> bool:
    """An edit may add outputs, and reach the old ones by other means. It may not lose any."""
    if key.channel == "caught":
        return is_old
    if key.channel == "call" and pair.about[key.name].role in _MEANS_TO_AN_END:
        return True
    return not is_old and not _has(pair, key, in_old=True)


def _is_model_state(pair: RunPair, key: Key, is_old: bool) -> bool:
    """Whether it is an attribute of a library's model, in a file or record that both runs have."""
    rules = pair.rules
    if rules.across_edits and not rules.is_edited_by_user and not is_old:
        # A fix may have put a subclass in its place, which inherits the release's new attributes.
        olds = (name for name, about in pair.old.about.items() if about.is_attribute)
        if key.name.endswith("_") and any(pair.key(name).origin == key.origin for name in olds):
            return True
    return pair.about[key.name].is_attribute and _has(pair, key, in_old=not is_old)


def _has(pair: RunPair, key: Key, in_old: bool) -> bool:
    return key.origin in (pair.old_origins if in_old else pair.new_origins)
