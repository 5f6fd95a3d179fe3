"""What a sentence may say of a run, however it is worded and wherever it cuts a message."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.records import About, Failure, Reading, Run
from harness.report.data.origins import WordOrigins
from harness.report.data.quotes import Quotes
from harness.report.data.words import Words
from harness.text import abridged, clip
from tests.support.cli import write

MESSAGE = "could not convert 'could not Qzvantor' and 7770123.5 in [31 45 27 38]"


@pytest.fixture(scope="module")
def heard(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sentences")
    table = write(
        folder,
        "rows.csv",
        "note,pay,risk\ncould not Qzvantor,7770123.5,unstable\nconvert Qzlater\n31 years",
    )
    write(folder, "train.py", "table.convert('pay.csv')")
    about = About("printed", "float64", (90,), file="pay.csv")
    run = Run(
        release="1.3.2",
        status="error",
        error=Failure("ValueError", MESSAGE),
        values={"written@pay.csv/pay": [0.0] * 90},
        about={"written@pay.csv/pay": about},
        reading=Reading(str(folder), "train.py", (str(table),)),
    )
    origins = WordOrigins()
    origins.hear(run)
    quotes = Quotes(origins)
    quotes.withhold(run, run.values)
    return Words(origins), quotes


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(width=st.integers(12, 80), cut=st.sampled_from([clip, abridged]))
def test_a_message_that_is_cut_anywhere_shows_no_piece_of_a_cell(heard, width, cut):
    told = heard[0].clean(f"It raises ValueError: {cut(MESSAGE, width)}")
    assert not any(piece in told for piece in ("Qz", "tor", "777", "123", "31", "45", "27"))


def test_words_that_a_cell_shares_with_the_harness_stay_in_its_own_sentences(heard):
    sentence = "31 of 45 scenarios could not be compared, and one is unstable."
    assert heard[0].clean(sentence) == sentence


@pytest.mark.parametrize(
    ("move", "left"),
    [
        (
            " went from 31 to -45.5; accuracy went from 0.5 to 0.75",
            " changed; accuracy went from 0.5 to 0.75",
        ),
        (" moved by up to 1.5 (30.25 to 31.75) on 1.4.0", " moved by up to 1.5 on 1.4.0"),
        (" changed in 3 of 90 places (nan to 31)", " changed in 3 of 90 places"),
        (" went from Qzother to 31 years, and in 2 more places", " changed, and in 2 more places"),
        (" went from 90 values to shape 45 by 2", " went from 90 values to shape 45 by 2"),
        (": 3 of 90 entries changed", ": 3 of 90 entries changed"),
        (" is now 31, where it was 45", " is now …, where it was …"),
    ],
)
def test_a_withheld_value_keeps_the_size_of_its_move_and_no_cell(heard, move, left):
    label = "Column pay of pay.csv"
    assert heard[1].clean(label + move) == label + left


def test_a_name_loses_a_whole_cell_though_the_code_has_one_of_its_words(heard):
    assert heard[0].of_name("note_convert Qzlater") == "note_…"


@pytest.mark.parametrize(
    "message",
    ["Can't get attribute 'QzScaler' on <module 'qzsteps'>", "No module named 'qzsteps.scaling'"],
)
def test_the_code_that_a_pickle_misses_is_named(message):
    origins = WordOrigins()
    origins.hear(Run(release="1.3.2", status="error", error=Failure("AttributeError", message)))
    assert Words(origins).clean(message) == message
