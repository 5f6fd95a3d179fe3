"""Choosing an entry, in a made-up changelog."""

from dataclasses import replace

import pytest

from harness.explain.upstream.changelog import Entry
from harness.explain.upstream.choice import choose, nearest
from harness.explain.upstream.clues import Clues
from harness.explain.upstream.signs import candidates

CLUES = Clues(
    subject="BlobModel",
    package="cluster",
    methods=frozenset({"fit"}),
    ran=frozenset({"BlobModel", "BaseBlob", "fit", "scale_rows"}),
    parameters={"solver": "quick", "early_exit": False},
    options={"solver": ["quick", "exact"]},
    given={"solver": "quick"},
    traits=frozenset({"float64"}),
)
BLOB = ":class:`cluster.BlobModel`"


def fix(number, text):
    return Entry(f"|Fix| {text} :pr:`{number}`", "cluster")


QUICK = fix(101, f"{BLOB} with `solver='quick'` gave incorrect centres.")
ELSEWHERE = fix(102, ":class:`cluster.HeapModel` gave incorrect centres.")
OTHER_CONDITIONS = [
    fix(103, f"{BLOB} with `solver='exact'` gave incorrect centres."),
    fix(104, f"The exact solver of {BLOB} gave incorrect centres."),
    fix(105, f"{BLOB} gave incorrect centres for sparse input."),
    fix(106, f"{BLOB} ignored `sample_weight`."),
    fix(107, ":meth:`cluster.BlobModel.predict_proba` gave incorrect numbers."),
    fix(108, f"{BLOB} raises a clearer error for empty input."),
    fix(109, f"`early_exit` in {BLOB} stopped at the wrong step."),
]


def chosen(entries, clues=CLUES):
    mention, entry = choose(candidates(entries, clues))
    return entry.pull_requests if entry else mention


def near(entries, clues=CLUES):
    return [entry.pull_requests for entry in nearest(candidates(entries, clues))]


def test_the_entry_for_the_parameters_in_use_is_chosen():
    assert chosen([*OTHER_CONDITIONS, ELSEWHERE, QUICK]) == [101]


@pytest.mark.parametrize("entry", [ELSEWHERE, *OTHER_CONDITIONS], ids=lambda e: e.text)
def test_an_entry_about_something_else_is_never_chosen(entry):
    assert chosen([entry]) in ("absent", "unclear")


def test_the_same_entry_is_chosen_once_its_condition_holds():
    assert chosen(OTHER_CONDITIONS[2:], replace(CLUES, traits=frozenset({"sparse"}))) == [105]


def test_naming_the_class_is_enough_only_if_every_rival_is_ruled_out():
    entry = fix(110, f"{BLOB} gave incorrect centres.")
    assert chosen([entry, ELSEWHERE]) == [110]
    assert chosen([entry, *OTHER_CONDITIONS]) == [110]
    assert chosen([entry, fix(111, f"{BLOB} gave wrong labels.")]) == "unclear"
    assert chosen([fix(110, f"{BLOB} is now public.")]) == "unclear"


def test_a_class_that_no_entry_names_is_not_mentioned():
    assert chosen([ELSEWHERE]) == "absent"


def test_two_entries_that_fit_alike_give_none():
    assert (
        chosen([QUICK, fix(111, f"{BLOB} with `solver='quick'` gave wrong labels.")]) == "unclear"
    )


def test_the_changed_code_tells_two_entries_apart():
    entries = [QUICK, fix(111, f"{BLOB} with `solver='quick'` gave a wrong median of the radius.")]
    clues = replace(CLUES, changed_code="radius = np.median(distances)")
    assert chosen(entries, clues) == [111]


def test_a_helper_counts_when_the_change_lies_in_it():
    entries = [fix(112, ":func:`utils.scale_rows` gave incorrect results.")]
    inside = {"functions": ("sklearn.utils:scale_rows",), "callers": frozenset({"scale_rows"})}
    beside = {"functions": ("sklearn.cluster:_step",), "callers": frozenset({"_step"})}
    assert chosen(entries, replace(CLUES, **inside)) == [112]
    assert chosen(entries, replace(CLUES, **beside)) == "unclear"


def test_a_notice_under_changed_models_leads_to_the_entry_with_the_pull_request():
    notice = Entry(f"{BLOB} rounds the radius of each centre upwards.", changes_models=True)
    entries = [
        notice,
        Entry(f"|Enhancement| {BLOB} rounds each radius upwards. :pr:`113`", "cluster"),
    ]
    assert chosen(entries) == [113]
    # A fix may move results without being announced.
    entries.append(fix(114, f"{BLOB} gave incorrect labels."))
    assert (chosen(entries), near(entries)) == ("unclear", [[113], [114]])


def test_an_entry_about_a_crash_in_the_default_setting_is_not_chosen():
    crash = fix(115, f"The quick solver of {BLOB} gave a segmentation fault on large arrays.")
    assert chosen([crash], replace(CLUES, given={})) in ("absent", "unclear")


def test_none_is_not_held_against_an_entry_that_spells_it_as_a_number():
    entry = fix(116, f"{BLOB} with `solver='quick'` gave inconsistent results for `n_jobs=1`.")
    clues = replace(CLUES, parameters={**CLUES.parameters, "n_jobs": None})
    assert chosen([entry], clues) == [116]


def pointer(source=f"{BLOB} |Fix|"):
    return Entry(source, changes_models=True)


def test_an_entry_about_the_functions_idle_edits_loses():
    entries = [QUICK, fix(117, f"{BLOB} with `solver='quick'` gave a wrong median of the radius.")]
    assert chosen(entries, replace(CLUES, idle_code="radius = np.median(distances)")) == [101]


def test_a_number_in_the_changed_lines_tells_two_entries_apart():
    entries = [QUICK, fix(11811, f"{BLOB} with `solver='quick'` gave wrong labels.")]
    assert chosen(entries, replace(CLUES, changed_code="step += 1  # see #11811")) == [11811]


def test_a_bare_notice_points_past_an_entry_about_a_crash():
    crash = fix(119, f"{BLOB} crashed on empty input.")
    assert chosen([pointer(), crash, fix(120, f"{BLOB} drops no row.")]) == [120]
    assert chosen([pointer(), crash]) == "unclear"


def test_a_bare_notice_points_to_the_entry_of_its_own_kind():
    quicker = Entry(f"|Efficiency| {BLOB} is faster. :pr:`121`", "cluster")
    entries = [pointer(f"{BLOB} |Efficiency|"), quicker, fix(122, f"{BLOB} drops no row.")]
    assert chosen(entries[:2]) == [121]
    assert (chosen(entries), near(entries)) == ("unclear", [[121], [122]])


def test_a_bare_notice_points_to_the_entry_of_a_helper_on_the_way():
    entries = [pointer(), fix(123, ":func:`utils.scale_rows` drops no row.")]
    assert chosen(entries, replace(CLUES, callers=frozenset({"scale_rows"}))) == [123]


def test_a_sibling_counts_only_if_it_shares_the_changed_code():
    entries = [fix(124, ":class:`cluster.HeapModel` with `solver='quick'` had a wrong radius.")]
    clues = replace(CLUES, changed_code="radius = wrong_radius * 2", ran=frozenset({"HeapModel"}))
    clues = replace(clues, functions=("sklearn.cluster:BaseBlob.fit",))
    assert chosen(entries, replace(clues, heirs=frozenset({"HeapModel"}))) == [124]
    assert chosen(entries, clues) == "unclear"


@pytest.mark.parametrize(
    ("stated", "in_effect", "given"),
    [("'far++'", "far++", "far++"), ("'auto'", "far", "auto"), ("n_features", 3, 3)],
)
def test_a_setting_that_holds_is_never_read_as_unmet(stated, in_effect, given):
    entry = fix(125, f"{BLOB} with `start={stated}` drops no row.")
    clues = replace(CLUES, parameters={"start": in_effect}, given={"start": given})
    assert chosen([pointer(), entry], clues) == [125]


def test_a_numerical_error_is_no_exception():
    rounding = fix(126, f"{BLOB} had an error of floating point with `solver='quick'`.")
    assert chosen([pointer(), rounding]) == [126]
    assert near([pointer(), fix(127, f"{BLOB} gave wrong labels."), rounding]) == [[126], [127]]


def test_wording_alone_does_not_hand_the_choice_to_an_entry_that_fits_less():
    failing = fix(128, f"{BLOB} with `solver='quick'` failed to move its centres.")
    assert chosen([pointer(), failing, fix(129, f"{BLOB} gave wrong labels.")]) == "unclear"


def test_an_entry_about_what_made_the_call_is_a_mention():
    entries = [fix(130, ":func:`cluster.blob_labels` gave wrong labels.")]
    assert chosen(entries) == "absent"
    assert chosen(entries, replace(CLUES, within="blob_labels")) == "unclear"


def test_no_other_sign_makes_up_for_a_condition_that_did_not_hold():
    entry = fix(131, f"{BLOB} with `early_exit=True` gave wrong results with `solver='quick'`.")
    assert chosen([pointer(), entry]) == "unclear"


@pytest.mark.parametrize("limit", ["if rows repeat", "sometimes"])
def test_among_rivals_a_limit_that_cannot_be_checked_needs_evidence_from_the_code(limit):
    entries = [pointer(), fix(132, f"{BLOB} gave a wrong median of the radius {limit}.")]
    entries.append(fix(133, f"{BLOB} gave wrong labels."))
    assert chosen(entries) == "unclear"
    assert chosen(entries, replace(CLUES, changed_code="radius = np.median(distances)")) == [132]


def test_an_entry_about_one_of_many_changed_attributes_needs_more_evidence():
    entries = [pointer(), fix(133, f"{BLOB} gave a wrong `radius_`.")]
    assert chosen(entries, replace(CLUES, attributes=frozenset({"radius_"}))) == [133]
    many = frozenset({"radius_", "centres_", "labels_"})
    assert chosen(entries, replace(CLUES, attributes=many)) == "unclear"


def test_a_shared_setting_does_not_tie_a_siblings_entry_to_the_changed_lines():
    heap = ":class:`cluster.HeapModel`"
    entries = [pointer(f"{heap} |Fix|"), fix(134, f"{heap} with `solver='quick'` drops no row.")]
    clues = replace(CLUES, heirs=frozenset({"HeapModel"}))
    assert chosen(entries, clues) == [134]
    assert chosen(entries, replace(clues, changed_code="radius = 2")) == "unclear"


def test_a_notice_about_a_value_does_not_point_to_an_entry_that_only_has_the_parameter():
    entries = [pointer(f"|Fix| {BLOB} with `solver='quick'`"), fix(135, f"{BLOB} read `solver`.")]
    entries.append(fix(136, f"{BLOB} drops no row."))
    assert chosen(entries) == "unclear"
    assert not any("announced" in each.signs for each in candidates(entries, CLUES))


@pytest.mark.parametrize(
    ("limit", "trait"),
    [("when the target is constant", "constant"), ("with a single feature", "one column")],
)
def test_a_limit_to_odd_data_is_checked(limit, trait):
    entries = [pointer(), fix(137, f"{BLOB} gave wrong labels {limit}.")]
    assert chosen(entries) == "unclear"
    assert chosen(entries, replace(CLUES, traits=frozenset({trait}))) == [137]


def test_the_setting_that_the_change_needs_tells_two_entries_apart():
    entries = [QUICK, fix(138, f"{BLOB} gave incorrect centres for sparse input.")]
    clues = replace(CLUES, traits=frozenset({"sparse"}))
    assert chosen(entries, clues) == "unclear"
    assert chosen(entries, replace(clues, needs={"solver": True, "sparse": False})) == [101]
    assert chosen(entries, replace(clues, needs={"solver": False, "sparse": True})) == [138]


def test_an_entry_about_a_nan_needs_one_in_the_results():
    entries = [fix(139, f"{BLOB} returned NaN.")]
    clues = replace(CLUES, methods=frozenset({"predict"}), symptoms=frozenset())
    assert chosen(entries, clues) == "unclear"
    assert chosen(entries, replace(clues, symptoms=frozenset({"not finite"}))) == [139]


def test_a_new_default_is_not_behind_a_call_that_passes_the_parameter():
    entries = [fix(140, f"The default value of `solver` in {BLOB} has changed.")]
    assert chosen(entries) == "unclear"
    assert chosen(entries, replace(CLUES, given={})) == [140]


def test_the_nearest_entries_are_few_and_each_of_another_change():
    entries = [fix(number, f"{BLOB} gave wrong labels.") for number in (141, 142, 143)]
    again = fix(101, f"{BLOB} gave a wrong radius.")
    assert near([ELSEWHERE, again, *entries, QUICK]) == [[101], [141], [142]]


@pytest.mark.parametrize("spelled", ["blob models", "`cluster.BlobMo*`"])
def test_a_class_may_be_named_in_plain_words_or_with_a_star(spelled):
    assert chosen([fix(144, f"Rows were dropped in {spelled}.")]) == [144]
    assert chosen([fix(144, f"Rows were dropped in {spelled.replace('ob', 'ip')}.")]) == "unclear"


@pytest.mark.parametrize(
    "method", [f"Method `row_path` of {BLOB}", ":meth:`cluster.BlobModel.row_path`"]
)
def test_an_entry_about_any_method_that_did_not_run_is_not_chosen(method):
    entries = [fix(145, f"{method} dropped rows.")]
    assert chosen(entries) == "unclear"
    assert chosen(entries, replace(CLUES, ran=CLUES.ran | {"row_path"})) == [145]


def test_a_value_that_the_class_sets_is_no_condition():
    clues = replace(CLUES, parameters={"share": 0.1}, given={"share": 0.1})
    assert chosen([fix(146, f"{BLOB} now sets `share = 1` for few rows.")], clues) == [146]


def test_no_entry_is_chosen_over_one_that_fits_the_changed_lines_far_better():
    plain = fix(120, f"{BLOB} gave incorrect centres.")
    other = fix(121, f"{BLOB} kept negligible eigenvalues if `early_exit=True`, `solver='exact'`.")
    assert chosen([plain, other]) == [120]
    edited = replace(CLUES, changed_code="negligible = eigenvalues < limit")
    assert chosen([plain, other], edited) == "unclear"
