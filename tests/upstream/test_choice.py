"""Choosing entries, in a made-up changelog."""

from harness.explain.upstream.changelog import ChangelogEntry
from harness.explain.upstream.function import ChangedFunctions
from harness.explain.upstream.inquiry import ChangedCode, changed_code, entries_naming, likely_among

CODE = ChangedCode("Blob", frozenset({"_move_centres"}), frozenset({"BaseBlob", "scale_rows"}))
BLOB = ":class:`cluster.Blob`"


def entry(number, text, tag="Fix", changes_models=False):
    return ChangelogEntry(f"|{tag}| {text} :pr:`{number}`", changes_models)


def shown(*entries):
    return [each.pull_requests for each in entries_naming(CODE, entries)]


def likely(*entries):
    found = likely_among(entries_naming(CODE, entries))
    return found and found.pull_requests


def test_an_entry_about_other_code_is_not_shown():
    assert shown(entry(101, ":class:`cluster.Heap` and :class:`BlobCV` gave a wrong blob.")) == []


def test_the_proved_function_comes_first_then_the_class_and_then_its_helpers():
    helper = entry(101, ":func:`~sklearn.utils.scale_rows` was off.")
    feature = entry(102, f"{BLOB} has a new option.", "Feature")
    fix = entry(103, ":meth:`cluster.Blob.fit` was off.")
    announced = entry(104, f"{BLOB} stops later.", "Efficiency", changes_models=True)
    proved = entry(105, "`_move_centres` was off.")
    assert shown(helper, feature, fix, announced, proved) == [[105], [104], [103], [102], [101]]


def test_an_entry_is_likely_only_where_it_alone_names_the_code():
    fix, other = entry(101, f"{BLOB} was off."), entry(102, "A warning in `scale_rows`.", "API")
    assert likely(fix, entry(103, ":class:`cluster.Heap` was off.")) == [101]
    assert likely(fix, other) is None


def test_a_lone_entry_that_tells_of_no_other_results_is_only_a_candidate():
    feature = entry(101, f"{BLOB} has a new option.", "Feature")
    assert (shown(feature), likely(feature)) == ([[101]], None)


def test_a_change_that_is_announced_and_listed_counts_once():
    fix, bare = entry(101, f"{BLOB} was off."), ChangelogEntry(f"{BLOB} |Fix|", changes_models=True)
    assert likely(bare, entry(101, f"{BLOB} moves.", changes_models=True), fix) == [101]


def test_the_helpers_are_what_leads_to_the_proved_function_or_else_all_that_ran():
    fit, move, other = (
        f"sklearn.cluster:{name}" for name in ("BaseBlob.fit", "move_all", "log_it")
    )
    ran = {fit: [], move: [fit], other: [fit], "sklearn.base:clone": []}
    survey = {"ran": ran, "classes": ["Blob", "BaseEstimator", "ClusterMixin"]}
    proved = changed_code("Blob", "cross_validate", ChangedFunctions(new=survey, functions=(move,)))
    assert proved.proved == {"move_all"}
    assert proved.helpers == {"cross_validate", "Blob", "BaseBlob", "move_all"}
    unproved = changed_code("Blob", "cross_validate", ChangedFunctions(new=survey))
    assert unproved.helpers == proved.helpers | {"log_it"}
