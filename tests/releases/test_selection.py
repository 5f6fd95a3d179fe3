import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.errors import HarnessError, UsageError
from harness.releases import Catalogue
from harness.releases.release import wheel_pythons
from tests.support.index import make_wheel

KNOWN = Catalogue().known
quick = settings(
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def versions(releases):
    return " ".join(release.version for release in releases)


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("0.21.3", "0.21.3"),
        ("0.22", "0.22.2.post1"),
        ("0.22.0", "0.22"),
        ("0.22.2", "0.22.2"),
        ("1.4.1", "1.4.1.post1"),
        ("1.1", "1.1.3"),
        ("1.10.0,1.9.1", "1.9.1 1.10.0"),
        ("1.2..1.5", "1.2.2 1.3.2 1.4.2 1.5.2"),
        ("1.2.0..1.4.0", "1.2.0 1.2.2 1.3.2 1.4.0"),
        (" V1.3 , 1.2 .. 1.3,1.3.2, ", "1.2.2 1.3.2"),
        ("0.18,0.14", "0.14.1 0.18.2"),
    ],
)
def test_known_releases_are_selected_without_the_index(index, spec, expected):
    assert versions(Catalogue().select(spec)) == expected
    assert index.requests == []


def test_defaults_are_the_newest_patches_and_the_books_release(index):
    defaults = Catalogue().defaults()
    assert versions(defaults).startswith(
        "0.19.2 0.20.4 0.21.3 0.22.2.post1 0.23.2 0.24.2 1.0.1 1.0.2"
    )
    assert len(defaults) == len({release.series for release in KNOWN}) + 1
    assert index.requests == []


def test_a_pin_names_one_release_not_a_series(index):
    catalogue = Catalogue()
    assert versions(map(catalogue.exact, ["0.22", "1.0.0", "1.2"])) == "0.22 1.0 1.2.0"


def test_between_leaves_out_both_ends(index):
    catalogue = Catalogue()
    found = catalogue.between(*catalogue.select("0.21.3,0.22.2"))
    assert versions(found) == "0.22 0.22.1"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("0.21.7", "nearest are 0.21.2, 0.21.3, 0.22, 0.22.1"),
        ("0.25", "0.24.2, 1.0"),
        ("1.6..1.2", "Write 1.2..1.6"),
        ("newest", "Give a release"),
        ("1.2..", "Give a release"),
        (" , ", "No release"),
        ("1," * 10_000, "over 10000 characters"),
    ],
    ids=lambda value: value[:12],
)
def test_a_wrong_spec_says_what_to_write(index, spec, message):
    with pytest.raises(UsageError, match=message):
        Catalogue().select(spec)


@quick
@given(st.lists(st.sampled_from(KNOWN), min_size=1))
def test_any_list_of_releases_comes_back_sorted_and_once(index, chosen):
    padded = [r.version + ".0" if r.version.count(".") == 1 else r.version for r in chosen]
    assert Catalogue().select(",".join(padded)) == sorted(set(chosen))


@quick
@given(st.lists(st.sampled_from([*"0129.,!+ v", "..", "1.2", "all", "rc", "٣"])).map("".join))
def test_any_text_gives_releases_or_a_clear_error(index, spec):
    try:
        found = Catalogue().select(spec)
    except HarnessError as error:
        assert str(error).endswith(".")
    else:
        assert found
        assert found == sorted(set(found))


def test_selecting_imports_no_network_client():
    code = (
        "import sys, harness.releases as r, harness.environments; r.Catalogue().select('0.22');"
        "print({'requests', 'rattler', 'filelock'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_wheel_names_tell_pythons_by_platform():
    names = [
        "x-1-cp35-cp35m-manylinux1_x86_64.whl",
        "x-1-cp310-cp310-manylinux_2_17_x86_64.manylinux2014_x86_64.whl",
        "x-1-cp37-cp37m-manylinux1_x86_64.whl",
        "x-1-cp313-cp313t-manylinux_2_17_x86_64.whl",
        "x-1-cp312-cp312-musllinux_1_2_x86_64.whl",
        "x-1-cp39-cp39-macosx_12_0_arm64.whl",
    ]
    assert wheel_pythons(names) == {"linux-64": ["3.7", "3.10"], "osx-arm64": ["3.9"]}


def test_a_local_wheel_is_a_release_of_its_own(index, tmp_path):
    catalogue = Catalogue()
    local = catalogue.from_wheel(make_wheel(tmp_path, "scikit-learn", "1.5.2"))
    assert local != catalogue.exact("1.5.2")
    assert local.day == catalogue.exact("1.5.2").day


def test_other_files_are_refused_as_wheels(index, tmp_path):
    damaged = tmp_path / "scikit_learn-9.0-py3-none-any.whl"
    damaged.write_text("half")
    (tmp_path / "notes.txt").touch()
    for path, message in [
        (damaged, "damaged"),
        (tmp_path / "notes.txt", "not named like a wheel"),
        (tmp_path / "gone.whl", "no wheel at"),
        (make_wheel(tmp_path, "other", "1.0"), "a wheel of other"),
    ]:
        with pytest.raises(UsageError, match=message):
            Catalogue().from_wheel(path)
