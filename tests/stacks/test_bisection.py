"""The searches, on planted answers."""

import random

import pytest

from harness.explain.bisection import boundary, smallest_set


@pytest.mark.parametrize("culprit", range(40))
def test_one_culprit_among_forty_takes_seven_trials(culprit):
    tried = {(culprit,)}  # it is confirmed in any case

    def suffices(held):
        tried.add(tuple(sorted(held)))
        return culprit in held

    assert smallest_set(range(40), suffices) == [culprit]
    assert len(tried) <= 7


def test_culprits_and_what_they_only_run_with_are_found_and_nothing_else():
    draw = random.Random(0)
    for _ in range(2000):
        items = range(draw.randint(4, 40))
        culprits, pair = set(draw.sample(items, draw.randint(1, 3))), set(draw.sample(items, 2))

        def suffices(held, culprits=culprits, pair=pair):
            return None if len(pair & set(held)) == 1 else culprits <= set(held)

        expected = culprits | pair if culprits & pair else culprits
        assert set(smallest_set(items, suffices)) == expected


def test_a_boundary_is_found_past_versions_that_do_not_run():
    draw = random.Random(1)
    for _ in range(2000):
        steps = range(draw.randint(2, 60))
        first_bad = draw.randrange(1, len(steps))
        broken = set(draw.sample(steps[1:-1], min(len(steps) - 2, draw.randint(0, 4))))
        good, bad = boundary(steps, lambda s, b=broken, f=first_bad: None if s in b else s < f)
        assert good < first_bad <= bad
        assert set(range(good + 1, bad)) == broken & set(range(good, bad + 1))
