"""Packages beyond the locks: how they are laid out, and those that come without a wheel."""

import os
import subprocess

import pytest

from harness.environments import Environments, Needs, contents, store
from harness.environments.locks import shipped_locks
from harness.environments.plan import SELF_CONTAINED
from harness.environments.platforms import UV_PLATFORMS
from harness.errors import UnavailableError
from harness.releases import Catalogue
from tests.support.index import make_archive, make_source, make_wheel


@pytest.fixture
def get(stand_in):
    def get(*requirements, **more):
        catalogue = Catalogue()
        with Environments(catalogue) as environments:
            return environments.get(catalogue.exact("9.0"), Needs(requirements, **more))

    return get


@pytest.fixture
def helper(index, tmp_path):
    """One version before the release's day, and one after."""
    index.add(make_wheel(tmp_path, "helper", "1.0"), "2019-01-01")
    index.add(make_wheel(tmp_path, "helper", "2.0"), "2021-01-01")


def test_wheels_find_each_other_by_relative_path_and_bring_their_commands(
    index, tmp_path, get, run
):
    code = """
import os, sys
here = os.path.dirname(os.path.realpath(__file__))
found = [open(p).read() for p in (here + "/../kernels/lib.txt", sys.prefix + "/share/data.txt")]
def main(): print(sys.prefix)
"""
    files = {
        "engine/__init__.py": code,
        "engine-1.0.dist-info/entry_points.txt": "[console_scripts]\nEngine = engine:main\n",
        "engine-1.0.data/scripts/plain.py": "#!python\nimport engine\nengine.main()\n",
    }
    index.add(make_wheel(tmp_path, "engine", "1.0", files=files, requires=["kernels"]))
    files = {"kernels/lib.txt": "a", "kernels-1.0.data/data/share/data.txt": "b"}
    index.add(make_wheel(tmp_path, "kernels", "1.0", files=files))
    environment = get("engine")
    assert run(environment, "import engine; print(*engine.found)") == "a b"
    for name in ["Engine", "plain.py"] if os.name == "posix" else ["Engine.exe"]:
        command = environment.executable.with_name(name)
        printed = subprocess.check_output(command, env=environment.variables(), encoding="utf-8")
        assert printed.strip() == str(environment.executable.parents[1])


def test_a_linked_file_that_is_lost_or_replaced_is_repaired(stand_in, helper, run):
    catalogue = Catalogue()
    with Environments(catalogue) as environments:
        environment = environments.get(catalogue.exact("9.0"), Needs(("helper",)))
        for folder in (environment.folders[-1], environment.folders[0]):
            (folder / "helper" / "__init__.py").unlink()
            assert environments.repair(environment, thorough=False)
            assert run(environment, "import helper; print(helper.__version__)") == "1.0"
            assert not environments.repair(environment, thorough=False)


def test_the_list_of_packages_runs_no_code_and_start_up_files_still_do(index, tmp_path, get, run):
    files = {"hook.pth": "import setuptools, sys; sys.hooked = True\n"}
    index.add(make_wheel(tmp_path, "setuptools", "2.0", files=files))
    environment = get("setuptools")
    assert run(environment, "import sys; print(sys.hooked)") == "True"
    (listing,) = environment.executable.parents[1].rglob("packages.pth")
    assert "import" not in listing.read_text()


def test_the_locks_need_no_links(catalogue):
    locks = (
        shipped_locks().lock(r.version, host) for r in catalogue.known for host in UV_PLATFORMS
    )
    assert {name for lock in locks if lock for name in lock.core | lock.pandas} <= SELF_CONTAINED


def test_a_pure_source_archive_is_built_with_the_packages_of_the_day(
    index, tmp_path, helper, get, run
):
    index.add(make_wheel(tmp_path, "plots", "1.0", requires=["dots"]), "2019-01-01")
    for version, day in (("1.0", "2019-01-01"), ("2.0", "2021-01-01")):
        index.add(make_archive(make_wheel(tmp_path, "dots", version, requires=["helper"])), day)
    environment = get("plots")
    assert (
        run(environment, "import dots, helper; print(dots.__version__, helper.__version__)")
        == "1.0 1.0"
    )


def test_a_kept_version_without_a_wheel_stays(index, tmp_path, helper, get):
    index.add(make_archive(make_wheel(tmp_path, "dots", "1.0", requires=["helper>=2"])))
    index.add(make_wheel(tmp_path, "dots", "2.0"))
    packages = get("dots", kept=("dots==1.0", "helper==1.0")).packages
    assert (packages["dots"], packages["helper"]) == ("1.0", "2.0")


def test_a_package_with_compiled_parts_is_never_built(index, tmp_path, get):
    index.add(make_wheel(tmp_path, "fast", "1.0", tag="cp27-cp27m-win32"))
    index.add(make_archive(make_wheel(tmp_path, "fast", "2.0")))
    with pytest.raises(
        UnavailableError, match="cannot be installed from wheels with fast"
    ) as caught:
        get("fast")
    assert "--no-build" not in str(caught.value)
    assert str(caught.value).endswith("To have fast compiled, give the source archive to --with.")
    assert not any(request.endswith(".tar.gz") for request in index.requests)


@pytest.mark.parametrize("pack", [lambda wheel: wheel, make_source, make_archive])
def test_a_local_package_comes_with_its_dependencies_of_the_day(tmp_path, helper, get, pack):
    path = pack(make_wheel(tmp_path / "my files", "inhouse", "3.0", requires=["helper"]))
    packages = get(f"guess @ {path.as_uri()}", pins=("inhouse==1.0",)).packages
    assert (packages["inhouse"], packages["helper"]) == ("3.0", "1.0")


def test_one_undated_wheel_leaves_the_others_on_their_day(tmp_path, helper, get, monkeypatch):
    make_wheel(tmp_path / "links", "inhouse", "3.0", requires=["helper"])
    monkeypatch.setenv("PIP_FIND_LINKS", (tmp_path / "links").as_uri())
    assert get("inhouse").packages["helper"] == "1.0"


def test_an_unusual_host_python_does_not_choose_the_wheels(monkeypatch):
    monkeypatch.setattr(store, "host_is_ordinary", lambda: False)
    catalogue = Catalogue()
    with Environments(catalogue) as environments:
        ordinary = environments.get(catalogue.exact("1.7.2"))
        options = environments._uv.options_for(shipped_locks().lock("1.3.2", "win-64").target)
    assert options[1].is_relative_to(ordinary.base)


def test_a_file_that_cannot_be_shared_leaves_its_entry_intact(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "replace", refuse)
    monkeypatch.setattr(os, "unlink", refuse)
    for name in ("one", "other"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "code.py").write_text("the same")
        contents.seal(tmp_path / name, tmp_path / "pool")
        assert contents.is_intact(tmp_path / name, thorough=True)


def test_a_conda_version_that_the_index_lacks_gives_way_with_a_note(stand_in, helper):
    catalogue, needs = Catalogue(), Needs(("helper",), pins=("helper==1.5",), loose=("helper",))
    with Environments(catalogue) as environments:
        assert environments.get(catalogue.exact("9.0"), needs).packages["helper"] == "2.0"
    assert catalogue.notes == ["The package index has no helper 1.5 that fits; 2.0 is used."]


def test_using_an_environment_does_not_call_for_building_it_again(index, tmp_path, get, run):
    index.add(make_wheel(tmp_path, "single", "1.0", files={"alone.py": ""}))
    environment = get("single")
    run(environment, "import alone")
    receipt = environment.executable.parents[1] / "receipt.json"
    built = receipt.stat().st_mtime_ns
    assert get("single") == environment
    assert receipt.stat().st_mtime_ns == built
