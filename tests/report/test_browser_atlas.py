"""The atlas's two questions, asked of a page that stores few values."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from harness.atlas import compaction
from harness.records import About, Cause
from harness.report import read_document, write_results
from tests.report.documents import document, run, scenario, scored
from tests.support.cli import REPOSITORY

RELEASES = ["1.2.2", "1.3.2", "1.4.2", "1.5.2", "1.10.0"]


def lacking(release):
    return run(release, "skipped", reason="Removed after 1.3.2.")


def not_yet(release):
    return run(release, "skipped", reason="Not in scikit-learn yet.")


def clustered(release, labels):
    made = run(release, values={"KMeans.fit@6/labels_": labels})
    made.about["KMeans.fit@6/labels_"] = About("clusters", "int", (45,))
    return made


def atlas():
    before, after = [0] * 20 + [1] * 25, [0] * 37 + [1] * 8
    cause = Cause(kind="default", subject="KMeans.n_init", verified=True, fix={"n_init": 10})
    runs = (clustered(each, before if each in RELEASES[:2] else after) for each in RELEASES)
    made = document(
        scenario("KMeans", *runs, causes={"1.4.2": [cause]}),
        scored("SVC", dict(zip(RELEASES, [0.5, 0.6, 0.6, 0.9, 0.9], strict=True))),
        scored("Ridge", dict.fromkeys(RELEASES, 0.9), notes=["By 1.4.2 it no longer has score."]),
        scenario("Imputer", *map(run, RELEASES[:2]), *map(lacking, RELEASES[2:])),
        scenario("HDBSCAN", *map(not_yet, RELEASES[:2]), *map(run, RELEASES[2:])),
        scenario("Failing", *(run(release, "error") for release in RELEASES)),
        command="atlas",
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compaction, "MOST_FULL_RUNS", 0)
        return compaction.compact(made)


def test_a_change_shows_though_its_values_are_not_stored(visit):
    made = atlas()
    assert not made.scenarios[0].runs[-1].values
    dialog = visit(made, "#cell/kmeans/1.3.2/1.10.0").locator("dialog")
    expect(dialog.locator("#answer")).to_have_text("1 change from 1.3.2 to 1.10.0.")
    expect(dialog).to_contain_text("17 of 45 cluster labels changed")
    expect(dialog.locator(".differs", has_text="labels_")).to_contain_text("not stored")


def test_the_same_is_said_only_of_runs_that_were_compared(visit):
    page = visit(atlas(), "#cell/kmeans/1.4.2/1.10.0")
    expect(page.locator("#answer")).to_have_text("The results are the same on 1.4.2 and 1.10.0.")
    visit(atlas(), "#cell/failing/1.4.2/1.10.0")
    expect(page.locator("#answer")).to_contain_text("It is not known whether")


@pytest.mark.parametrize("flaw", ["gap", "scenario gap", "change with no boundary"])
def test_equal_stored_values_do_not_outweigh_the_comparison(visit, flaw):
    steady = scored("train", dict.fromkeys(RELEASES, 0.9))
    if flaw == "gap":
        steady.comparisons[1].gaps = ["writes model.bin, which differs and cannot be read"]
    elif flaw == "scenario gap":
        steady.gaps = ["skips a cell"]
    else:
        steady.comparisons[1].change = "the file model.bin is new"
    page = visit(document(steady), "#cell/train/1.2.2/1.10.0")
    expect(page.locator("#answer")).to_contain_text("not known" if "gap" in flaw else "1 change")


def test_no_pair_of_the_committed_atlas_is_called_the_same_across_a_change(visit, tmp_path):
    stored = read_document(REPOSITORY / "results" / "atlas")
    pairs = [
        (each.name, old, new)
        for each in stored.scenarios
        for old, new in combinations([run.release for run in each.runs if run.ran], 2)
        if any(
            stored.order(old) <= stored.order(change.old)
            and stored.order(change.new) <= stored.order(new)
            for change in each.changes
        )
        and not any(
            stored.order(old) <= stored.order(earlier)
            and stored.order(change.new) <= stored.order(new)
            for change in each.changes
            for earlier in change.returns_to
        )
    ]
    assert len(pairs) > 3000
    page = visit(write_results(stored, tmp_path), "#cell/kmeans/1.3.2/1.10.0")
    expect(page.locator("dialog")).to_contain_text("17 of 45 cluster labels changed")
    ask = """pairs => {
        const named = new Map(allScenarios().map((data) => [data.name, data]));
        return pairs.map(([name, a, b]) =>
            between(named.get(name), positionOf(a), positionOf(b)).kind);
    }"""
    assert set(page.evaluate(ask, pairs)) <= {"changed", "unknown"}


@pytest.mark.parametrize(
    ("pair", "answer"),
    [
        ("1.2.2/1.4.2", "The results are the same"),
        ("1.3.2/1.10.0", "The results are the same"),
        ("1.3.2/1.4.2", "1 change"),
        ("1.2.2/1.10.0", "1 change"),
    ],
)
def test_two_changes_that_cancel_are_none(visit, pair, answer):
    swinging = scored("train", dict(zip(RELEASES, [0.5, 0.9, 0.5, 0.9, 0.9], strict=True)))
    swinging.changes[1].returns_to, swinging.changes[2].returns_to = ["1.2.2"], ["1.3.2"]
    page = visit(document(swinging), f"#cell/train/{pair}")
    expect(page.locator("#answer")).to_contain_text(answer)


def test_two_releases_list_all_that_changes_between_them(visit):
    page = visit(atlas())
    page.get_by_label("From").select_option("1.3.2")
    page.locator("#to").select_option("1.4.2")
    tally = "1 changed, 1 removed, 1 new, 1 not known, 2 the same"
    expect(page.locator("#between-tally")).to_have_text(tally)
    listed = page.locator("#between-body")
    for words in ("17 of 45 cluster labels", "KMeans.n_init", "Imputer", "no longer has score"):
        expect(listed.get_by_text(words)).to_be_in_viewport()
    assert page.url.endswith("#between/1.3.2/1.4.2")
    visit(atlas(), "#between/1.2/1.5")
    expect(listed.locator("li.changed")).to_have_count(3)


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("1.3 to 1.4", ["KMeans", "Imputer"]),
        ("1.3 1.4", ["KMeans", "Imputer"]),
        ("1.4", ["KMeans", "Imputer"]),
        ("svc 1.2..1.10", ["SVC"]),
        ("n_init", ["KMeans"]),
        ("removed", ["Imputer"]),
        ("1.7", []),
    ],
)
def test_the_filter_knows_releases(visit, typed, found):
    page = visit(atlas())
    page.get_by_label("Filter").press_sequentially(typed)
    expect(page.locator("#grid tbody tr:visible th")).to_have_text(found)


def test_an_estimator_opens_on_each_change_with_its_size(visit):
    page = visit(atlas())
    page.locator("#grid").get_by_role("link", name="SVC").click()
    changes = page.locator("dialog .results > li")
    expect(changes).to_contain_text(["1.2.2 → 1.3.2", "1.4.2 → 1.5.2"])
    expect(changes).to_contain_text(["0.5 → 0.6", "0.6 → 0.9"])
    page.keyboard.press("Escape")
    page.locator("[data-slug=kmeans] td.changed a").click()
    for words in ("17 of 45 cluster labels changed", "Changed default", "n_init=10"):
        expect(changes).to_contain_text(words)


def test_a_removed_estimator_reads_removed(visit):
    page = visit(atlas())
    expect(page.locator("[data-slug=imputer] td b").last).to_have_text("† removed")
    expect(page.locator("[data-slug=hdbscan] td b").first).to_have_text("· not yet there")
    page.locator("#grid").get_by_role("link", name="Imputer").click()
    expect(page.locator("dialog li.removed")).to_contain_text("Removed after 1.3.2.")
