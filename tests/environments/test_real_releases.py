import json
import subprocess

import pytest

from harness.environments import Environments, Needs
from harness.errors import UnavailableError, UsageError
from harness.releases import Catalogue
from tests.support.index import Index, real_wheel

PANDAS = Needs(("pandas",))


@pytest.mark.parametrize(
    ("version", "python", "numpy"),
    [("0.19.0", "3.6", "1.13.1"), ("0.22", "3.7", "1.17.4"), ("1.10.0", "3.12", "2.5.5")],
)
def test_a_release_runs_on_the_stack_of_its_day(
    catalogue, environments, run, version, python, numpy
):
    environment = environments.get(catalogue.exact(version))
    code = "import platform, numpy, sklearn.svm as svm, sklearn;"
    code += "print(platform.python_version(), numpy.__version__, sklearn.__version__)"
    assert run(environment, code).split() == [environment.python, numpy, version]
    assert environment.python.startswith(f"{python}.")


def test_packages_lists_all_that_is_there(catalogue, environments, run):
    environment = environments.get(catalogue.exact("1.10.0"), PANDAS)
    code = "import json, importlib.metadata as m;"
    code += "print(json.dumps({d.name.replace('_', '-'): d.version for d in m.distributions()}))"
    assert json.loads(run(environment, code)) == environment.packages
    assert "pip" not in environment.packages


def test_nothing_of_the_host_leaks_in(catalogue, environments, run, monkeypatch, tmp_path):
    (tmp_path / "leak.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("PYTHONHOME", str(tmp_path))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    monkeypatch.setenv("OPENBLAS_VERBOSE", "0")
    code = """
import importlib.util, os, site, sys
print(importlib.util.find_spec("leak"), site.ENABLE_USER_SITE, sys.dont_write_bytecode)
print(sys.flags.hash_randomization, sys.getfilesystemencoding())
print(os.environ["OMP_NUM_THREADS"], os.environ["OPENBLAS_VERBOSE"])
"""
    printed = run(environments.get(catalogue.exact("0.19.0")), code)
    assert printed.split() == ["None", "False", "False", "0", "utf-8", "1", "0"]


def test_a_built_environment_needs_no_process_and_no_index(catalogue, environments, monkeypatch):
    release, needs = catalogue.exact("0.21.3"), Needs(("six>=1",))
    built = [environments.get(release), environments.get(release, needs)]
    with Index() as index:
        index.configure(monkeypatch)
        monkeypatch.delattr(subprocess, "Popen")
        with Environments(Catalogue()) as again:
            assert [again.get(release), again.get(release, needs)] == built
    assert index.requests == []
    assert built[0].key != built[1].key


def test_extra_packages_are_those_of_the_day(catalogue, environments, run):
    environment = environments.get(catalogue.exact("0.21.3"), Needs(("PyTest",)))
    assert run(environment, "import pytest; print(pytest.__version__)") == "5.0.1"
    assert environment.packages["numpy"] == "1.17.0"


def test_a_pin_beats_the_day_and_installs_nothing_by_itself(catalogue, environments):
    needs = Needs(pins=("NumPy==1.17.4", "flask==1.0", "scikit-learn==1.0"))
    packages = environments.get(catalogue.exact("0.21.3"), needs).packages
    assert packages == {
        "joblib": "0.13.2",
        "numpy": "1.17.4",
        "scikit-learn": "0.21.3",
        "scipy": "1.3.0",
    }


def test_what_cannot_exist_is_unavailable_with_the_reason(catalogue, environments):
    with pytest.raises(UnavailableError, match=r"no wheel for Python 3\.6 or later"):
        environments.get(catalogue.exact("0.17"))
    with pytest.raises(UnavailableError, match=r"only for 3\.6, 3\.7"):
        environments.get(catalogue.exact("0.21.3"), Needs(python="3.12"))
    assert environments.pythons(catalogue.exact("1.1.0")) == ["3.8", "3.9", "3.10"]


@pytest.mark.parametrize(
    "needs",
    [Needs(("--index-url=x",)), Needs(("a @ https://u:secret@a.test/a.whl",)), Needs(python="py3")],
)
def test_needs_that_make_no_sense_are_refused(catalogue, environments, needs):
    with pytest.raises(UsageError) as caught:
        environments.get(catalogue.exact("0.21.3"), needs)
    assert "secret" not in str(caught.value)


def test_crossing_takes_exactly_the_given_versions(catalogue, environments, run, monkeypatch):
    old, new = (environments.get(release) for release in catalogue.select("0.21.3,0.22.0"))
    with Index() as index:
        index.configure(monkeypatch)
        with Environments(Catalogue()) as offline:
            crossed = offline.crossed("3.7", new.packages | {"scikit-learn": "0.21.3"})
            code = "import sklearn, numpy; print(sklearn.__version__, numpy.__version__)"
            assert run(crossed, code) == "0.21.3 1.17.4"
            assert offline.crossed("3.7", old.packages) == old
            with pytest.raises(UnavailableError, match="No module named 'joblib'"):
                offline.crossed("3.7", {k: v for k, v in new.packages.items() if k != "joblib"})
            with pytest.raises(UnavailableError, match=r"no wheel for Python 3\.12"):
                offline.crossed("3.12", old.packages)
    assert index.requests == []


def test_a_candidate_from_another_index_is_built_and_crossed(
    catalogue, environments, run, tmp_path
):
    with Index() as nightly:
        nightly.credentials = ("ada", "secret")
        nightly.add(real_wheel(tmp_path, "0.21.3"), uploaded="2019-07-30")
        candidate = environments.get(catalogue.newest(index=nightly.url))
    crossed = environments.crossed("3.7", candidate.packages | {"numpy": "1.17.4"})
    where = "import sklearn; print(sklearn.__file__)"
    published = environments.get(catalogue.exact("0.21.3"))
    assert run(crossed, where) == run(candidate, where) != run(published, where)
    assert candidate.packages == published.packages
    assert candidate.key != published.key
    with pytest.raises(UnavailableError, match="Two different builds"):
        environments.crossed("3.7", published.packages)


def test_a_project_is_built_from_a_copy_and_again_when_edited(
    catalogue, environments, run, tmp_path
):
    (tmp_path / "pyproject.toml").write_text(
        '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n'
        '[project]\nname = "my_lib"\nversion = "1.0"\ndescription = ""\ndependencies = ["absent"]\n'
    )
    release, needs = catalogue.exact("0.21.3"), Needs(projects=(tmp_path,))
    keys = set()
    for answer in ("1", "2", "1"):
        (tmp_path / "my_lib.py").write_text(f"ANSWER = {answer}\n")
        environment = environments.get(release, needs)
        assert run(environment, "import my_lib; print(my_lib.ANSWER)") == answer
        keys.add(environment.key)
    assert len(keys) == 2
    assert environment.packages["my-lib"] == "1.0"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["my_lib.py", "pyproject.toml"]
