import pytest

from harness.records.upstream import NearEntry, Reseeding, SeededValue, Spread, Upstream
from harness.report.analysis.upstream import pull_request_links, upstream_lines


def seeds_line(conclusion, seeds=10, lower=5):
    value = SeededValue(
        name="accuracy_score@9",
        measure="score",
        observed=(0.947, 0.929),
        old=Spread(0.938, 0.011),
        new=Spread(0.930, 0.012),
        interval=(-0.019, 0.003),
        p_value=0.2,
        lower=lower,
        higher=seeds - lower,
        conclusion=conclusion,
    )
    ((_, text),) = upstream_lines(None, Reseeding(seeds, [value]))
    return text


def test_noise_is_told_with_both_spreads_and_the_interval():
    assert seeds_line("noise") == (
        "accuracy_score 0.947 to 0.929; over 10 seeds it is 0.938 ± 0.011 before and "
        "0.930 ± 0.012 after: no more than reseeding does (the mean moves by -0.019 to +0.003)."
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("shift", 10, 10), "a real shift, lower on every seed"),
        (("shift", 10, 9), "a real shift, lower on 9 of them"),
        (("unclear", 3, 2), "too few seeds to tell"),
        (("unclear", 10, 6), "more seeds may tell"),
    ],
)
def test_each_conclusion_has_its_words(arguments, words):
    assert words in seeds_line(*arguments)


def test_an_entry_is_shown_as_likely():
    upstream = Upstream([123], "It was mended.", True, "likely")
    assert upstream_lines(upstream, None) == [
        ("Changelog", 'Likely pull request 123, a fix: "It was mended."')
    ]
    assert pull_request_links(upstream)[0][1].endswith("/pull/123")


def test_the_nearest_entries_are_shown_as_candidates():
    nearest = [NearEntry([123], "It was mended."), NearEntry([], "It differs.")]
    upstream = Upstream(mention="unclear", nearest=nearest)
    assert upstream_lines(upstream, None) == [
        ("Changelog", "No single entry can be tied to this change."),
        ("Candidate", 'Maybe pull request 123: "It was mended."'),
        ("Candidate", 'Maybe this entry: "It differs."'),
    ]
    ((name, address),) = pull_request_links(upstream)
    assert name == "Candidate 123" and address.endswith("/pull/123")


def test_a_changelog_that_could_not_be_read_is_not_said_to_lack_the_change():
    lines = upstream_lines(Upstream(function="f", evidence="old code"), None)
    assert [label for label, _ in lines] == ["Function"]


def test_seeds_are_offered_only_where_none_were_run():
    assert "--seeds" in upstream_lines(None, Reseeding(0))[0][1]
    assert "withheld" in upstream_lines(None, Reseeding(10))[0][1]
