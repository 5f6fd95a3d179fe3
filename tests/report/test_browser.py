import pytest
from playwright.sync_api import expect

from harness.records import Gate, Place, Ruling, RunWarning, SavedModelCell
from tests.report.documents import (
    crowd,
    detour,
    direct,
    document,
    going,
    measured,
    ported,
    run,
    saying,
    scenario,
    story,
    with_upstream,
)


def test_the_first_screen_tells_the_story_and_the_fix_can_be_copied(visit):
    page = visit(story())
    expect(page.locator("h1")).to_contain_text("results change at 0.22")
    for words in ("0.82 → 0.44", "'liblinear' to 'lbfgs'", "one class everywhere"):
        expect(page.locator("#spotlight").get_by_text(words)).to_be_in_viewport()
    finding = page.locator(".finding.changed")
    finding.get_by_text("1 experiment").click()
    expect(finding.get_by_text("restores the old numbers")).to_be_visible()
    finding.get_by_role("button", name="Copy").click()
    expect(finding.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == 'model = LogisticRegression(solver="liblinear")'


def test_a_cell_opens_and_closes_by_keyboard(visit):
    page = visit(story())
    cell = page.locator("#grid td.broken a")
    cell.focus()
    page.keyboard.press("Enter")
    for words in ("Traceback: no penalty", "harness run train.py -r 1.10.0", "3.7.12"):
        expect(page.locator("dialog")).to_contain_text(words)
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    expect(cell).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_be_visible()


def test_the_command_names_the_exact_release_ahead_of_the_scripts_arguments(visit):
    made = story()
    made.scenarios[0].command += ["--", "two words"]
    page = visit(made, "#cell/train/0.22")
    expect(page.locator("#command pre")).to_have_text(
        "harness run train.py -r 0.22.0 --out results/cells/train-0.22.0 -- 'two words'"
    )


def test_the_command_never_writes_over_the_report_that_is_being_read(visit):
    page = visit(story(), "#cell/train/1.4.0", folder="results/cells/train-1.4.0")
    expect(page.locator("#command pre")).to_contain_text("--out results/cells/train-1.4.0-again")


def test_any_two_releases_compare_within_tolerance(visit):
    page = visit(story(), "#cell/train/0.20.4")
    differing = page.locator("dialog .differs")
    page.get_by_label("Compare with").select_option("1.9.1")
    expect(differing.filter(has_text="intercept")).to_contain_text("-0.24119744")
    expect(differing.filter(has_text="solver")).to_contain_text("'liblinear''lbfgs'")
    expect(differing.filter(has_text="warnings")).to_contain_text("'penalty' was deprecated")
    page.get_by_label("Compare with").select_option("0.21.3")
    page.get_by_label("Only what differs").uncheck()
    expect(page.locator("dialog")).to_contain_text("intercept")
    expect(differing).to_have_text(["≠ scikit-learn0.20.40.21.3"])


def test_every_link_leads_somewhere(visit):
    page = visit(story(), "#finding-train-1.4.0")
    expect(page.locator(".finding.slight")).to_have_attribute("open", "")
    for link in page.eval_on_selector_all("a", "all => [...new Set(all.map(a => a.hash))]"):
        page.evaluate("link => { location.hash = link }", link)
        if link.startswith("#cell/"):
            expect(page.locator("#cell-title")).to_contain_text(link.split("/")[2])
        elif link.startswith("#history/"):
            expect(page.locator("#cell-title")).to_have_text(f"{link.split('/')[1]}: every change")
        else:
            expect(page.locator(f'[id="{link[1:]}"]')).to_be_visible()
        expect(page.locator("#notice")).to_be_hidden()


def test_a_large_grid_can_be_filtered(visit):
    page = visit(crowd(60, 20))
    rows = page.locator("#grid tbody tr:visible")
    page.get_by_label("Hide unchanged").check()
    expect(rows).to_have_count(30)
    page.get_by_label("Filter").fill("estimator59")
    expect(rows).to_have_count(1)


def test_a_saved_model_grid_of_many_releases_fits_the_page(visit):
    made = crowd(1, 18)
    made.scenarios[0].saved_models = [
        SavedModelCell("Ridge@3", old, new, "same" if old == new else "does not load")
        for old in made.releases
        for new in made.releases
    ]
    page = visit(made)
    expect(page.locator(".saved > summary")).to_contain_text("same: 18, does not load: 306")
    assert page.locator(".saved .scroll").evaluate("e => e.scrollWidth <= e.clientWidth")
    expect(page.locator(".saved .legend")).to_contain_text("✗ does not load")


def test_users_text_stays_text(visit):
    text = "\"'></script><!--<marquee id=injected>&amp;{{ 1 }}"
    page = visit(saying(text))
    page.locator("#grid td.broken a").click()
    expect(page.locator("dialog")).to_contain_text(text)
    expect(page.locator("#grid tbody th").first).to_have_text(text)
    page.get_by_role("link", name="Every change of").click()
    expect(page.locator("dialog")).to_contain_text(text)
    expect(page.locator("#between")).to_contain_text(text)
    expect(page.locator("#injected")).to_have_count(0)


def test_a_deprecation_is_dated_and_keeps_its_advice(visit):
    made = story()
    advice = "To silence this warning, set scoring='accuracy'."
    message = (
        "The default of 'scoring' will change from None, i.e. accuracy, to 'neg_log_loss' in "
        f"version 1.11. {'It matters. ' * 40}{advice}"
    )
    made.scenarios[0].runs[-2].warnings[0].message = message
    entry = visit(made).locator(".timeline li")
    expect(entry.locator("b")).to_have_text("1.11")
    expect(entry).to_contain_text(advice)


@pytest.mark.parametrize(("moved", "listed"), [(47, 47), (310, 300)])
def test_every_value_that_moved_is_listed_or_counted(visit, moved, listed):
    sides = (
        run(release, values={f"value {n}": shift + n for n in range(moved)})
        for release, shift in (("1.3.2", 0.0), ("1.4.0", 0.5))
    )
    finding = visit(document(scenario("train", *sides))).locator(".finding")
    finding.get_by_text(f"{moved} values moved").click()
    expect(finding.locator(".moved tr")).to_have_count(listed)
    expect(finding.get_by_text("The other 10 are in matrix.json")).to_have_count(
        int(moved > listed)
    )


def test_a_users_report_is_headed_by_their_accuracy_and_auc(visit):
    runs = measured("1.3.2", 0.629, 0.904), measured("1.4.0", 0.937, 0.984)
    page = visit(going(direct("train", *runs)))
    for part in ("#target", ".finding"):
        expect(page.locator(f"{part} .shifts dt")).to_have_text(["accuracy", "AUC"])
    expect(page.locator("#grid td.changed small")).to_have_text(["accuracy 0.937", "AUC 0.984"])
    expect(page.locator(".finding")).to_contain_text(
        "Outputs that differ: out/scores.csv; what is printed at train.py:7."
    )


def test_the_page_leads_with_the_target_and_its_patch_and_ends_with_passing_trouble(visit):
    page = visit(detour())
    expect(page.locator("h1")).to_have_text("Not safe to upgrade as it is: results change at 0.22.")
    expect(page.locator("#target h2")).to_have_text("On 1.10.0, coming from 0.21.3")
    for words in ("0.629 → 0.937", "+model = SVC(gamma='auto')", "old numbers on 1.10.0"):
        expect(page.locator("#target").get_by_text(words)).to_be_in_viewport()
    page.locator("#patch").get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == detour().scenarios[0].patch.diff
    expect(page.locator("#findings")).not_to_contain_text("no penalty")
    expect(page.locator("main > section").last).to_contain_text("TypeError: no penalty")
    page.get_by_text("1 version moved").click()
    expect(page.locator("#moves td")).to_have_text(["scikit-learn", "0.21.3", "1.10.0"])


def test_a_checks_page_has_its_remarks_and_the_next_step(visit):
    made = detour()
    warning = RunWarning("FutureWarning", "'auto' is going.", Place("train.py", 3))
    ruling = Ruling(scenario="train", outcome="changed", summary="", place=Place("train.py", 3))
    ruling.remarks, ruling.deprecations = ["its acceptance is out of date"], [warning]
    made.gate = Gate(baseline="0.21.3", candidate="1.10.0", rulings=[ruling])
    target = visit(made).locator("#target")
    for words in ("out of date", "New warning at train.py:3: 'auto' is going.", "harness accept"):
        expect(target).to_contain_text(words)


def test_a_cause_shows_what_upstream_did_and_how_it_compares_with_reseeding(visit):
    page = visit(with_upstream())
    finding = page.locator(".finding.changed")
    for words in ("The old code of _make_test_folds", "Folds are even", "--seeds 10"):
        expect(finding.get_by_text(words)).to_be_visible()
    link = finding.get_by_role("link", name="Pull request 14704")
    assert link.get_attribute("href").endswith("/pull/14704")
    finding.get_by_text("A script for a report upstream").click()
    expect(finding.get_by_text("print(folds)")).to_be_visible()
    page.locator("#grid").get_by_role("link", name="train", exact=True).click()
    expect(page.locator("dialog")).to_contain_text("Likely pull request 14704")


def test_a_ports_page_says_that_its_results_need_the_patch(visit):
    page = visit(ported())
    expect(page.locator("#target h2")).to_contain_text("On 1.10.0 with the patch")
    expect(page.locator("h1")).to_contain_text("Safe to upgrade with the patch")
    expect(page.locator("#patch pre")).to_contain_text("+[[0, 1]]")
    expect(page.locator("#edits")).to_contain_text("Changed default: LogisticRegression.solver")
    expect(page.locator("#grid")).not_to_contain_text("○")
    page.locator("#grid td a").click()
    page.get_by_label("Compare with").select_option("1.10.0")
    expect(page.locator("dialog")).to_contain_text("1.10.0 is of the code with the patch")


def test_a_stack_from_a_file_is_reproduced_from_that_file(visit):
    made = going(direct("train", run("1.3.2"), run("1.3.2+candidate", "error")))
    made.scenarios[0].command += ["--to", "new.lock"]
    page = visit(made, "#cell/train/1.3.2%2Bcandidate")
    expect(page.locator("#command pre")).to_contain_text("train.py --to new.lock --out results/")
    expect(page.locator("#target h2")).to_contain_text("with scikit-learn 1.3.2 on both")


def test_dark_narrow_and_print(visit):
    page = visit(story())
    body = page.locator("body")
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", "rgb(13, 17, 23)")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.emulate_media(media="print")
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator(".finding:not([open])")).to_have_count(0)


def test_labels_in_pictures_keep_their_size_on_a_phone(visit):
    page = visit(story())
    page.set_viewport_size({"width": 390, "height": 800})
    scales = page.locator("svg:visible").evaluate_all(
        "all => all.map(svg => svg.getBoundingClientRect().width / svg.viewBox.baseVal.width)"
    )
    assert min(scales) > 0.99
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_focus_follows_a_link_and_chosen_releases_stay_in_the_address(visit):
    page = visit(story())
    page.get_by_role("link", name="Read the finding").first.click()
    expect(page.locator(".finding.changed > summary")).to_be_focused()
    page.locator("#to").select_option("1.9.1")
    page.get_by_role("link", name="Two releases").click()
    expect(page.locator("#between")).to_be_focused()
    assert page.url.endswith("#between/0.20.4/1.9.1")


def test_on_paper_the_patch_follows_the_findings(visit):
    page = visit(detour())
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("#findings + #patch")).to_have_count(1)
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(page.locator("#target > #patch")).to_have_count(1)


def test_against_a_run_that_failed_the_values_that_it_lacks_are_only_counted(visit):
    page = visit(story(), "#cell/train/1.10.0/1.9.1")
    expect(page.locator("dialog")).to_contain_text("6 stored for one release only")
    expect(page.locator("dialog .differs").first).to_contain_text("no penalty")
    expect(page.locator("dialog")).not_to_contain_text("not stored")


def test_a_long_error_is_no_heading_and_backticks_become_code(visit):
    made = story()
    made.notes = ["Run `harness check <b>` next."]
    made.scenarios[0].runs[-1].error.message = "assert " + "left == right, " * 40
    page = visit(made)
    assert len(page.locator(".finding.broken > summary").inner_text()) < 250
    expect(page.locator(".finding.broken > pre")).to_contain_text("left == right, " * 39)
    expect(page.locator("#verdict code")).to_have_text("harness check <b>")
