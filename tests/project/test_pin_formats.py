"""The same pins, as each tool writes them."""

import json
import textwrap

import pytest

from harness.environments.platforms import host_platform
from harness.project import find_project, read_pins, read_source, script_needs

FILES = "https://a.test/conda-forge/linux-64"
FORMATS = {
    "pylock.toml": """
        lock-version = "1.0"
        requires-python = "==3.10.*"
        [[packages]]
        name = "scikit-learn"
        version = "1.3.2"
        marker = "'ml' in extras"
        [[packages]]
        name = "pandas"
        version = "2.1.1"
        [[packages]]
        name = "pyobjc"
        version = "9.0"
        marker = "sys_platform == 'nowhere' and 'dev' in dependency_groups"
    """,
    "pdm.lock": """
        [metadata]
        lock_version = "4.5.0"
        [[metadata.targets]]
        requires_python = "==3.10.*"
        [[package]]
        name = "scikit-learn"
        version = "1.3.2"
        [[package]]
        name = "pandas"
        version = "2.1.1"
        [[package]]
        name = "pandas"
        version = "2.1.1"
        extras = ["excel"]
    """,
    "Pipfile.lock": json.dumps(
        {
            "_meta": {"requires": {"python_version": "3.10"}},
            "default": {"scikit-learn": {"version": "==1.3.2"}, "e1839a8": {"path": "."}},
            "develop": {"pandas": {"version": "==2.1.1", "markers": "python_version >= '3.9'"}},
        }
    ),
    "Pipfile": """
        [packages]
        scikit-learn = "==1.3.2"
        pandas = { version = "==2.1.1", extras = ["excel"] }
        tqdm = "*"
        [requires]
        python_version = "3.10"
    """,
    "pixi.toml": """
        [dependencies]
        python = "3.10.*"
        scikit-learn = { version = "==1.3.2", channel = "conda-forge" }
        [feature.tables.pypi-dependencies]
        pandas = "==2.1.1"
    """,
    "pyproject.toml": """
        [project]
        dependencies = ["scikit-learn>=1", "pandas<2"]
        [tool.pixi.dependencies]
        python = "3.10.*"
        [tool.uv]
        constraint-dependencies = ["scikit-learn==1.3.2"]
        override-dependencies = ["pandas==2.1.1"]
    """,
    "pixi.lock": f"""
        version: 6
        environments:
          default:
            packages:
              linux-64:
              - conda: {FILES}/python-3.10.13-hd12c33a_0_cpython.conda
              - conda: {FILES}/scikit-learn-1.3.2-py310h1fdf081_2.conda
              - pypi: https://a.test/pandas-2.1.1.tar.gz
        packages:
        - pypi: https://a.test/pandas-2.1.1.tar.gz
          name: pandas
          version: 2.1.1
    """,
    "conda-lock.yml": """
        version: 1
        package:
        - {name: python, version: 3.10.13, manager: conda, platform: linux-64}
        - {name: scikit-learn, version: 1.3.2, manager: conda, platform: linux-64}
        - {name: scikit-learn, version: 1.3.0, manager: conda, platform: linux-ppc64le}
        - {name: pandas, version: 2.1.1, manager: pip, platform: linux-64}
    """,
    "requirements.lock": f"""
        @EXPLICIT
        {FILES}/python-3.10.13-hd12c33a_0_cpython.conda#f3a8c32a
        {FILES}/scikit-learn-1.3.2-py310h1fdf081_2.tar.bz2
        # pip pandas @ https://a.test/pandas-2.1.1-cp310-cp310-win_amd64.whl#sha256=00
    """,
    "conda.yaml": """
        dependencies:
          - python=3.10.13=hd12c33a_0_cpython
          - scikit-learn=1.3.2=py310h1fdf081_2
          - tzdata=2023c=h71feb2d_0
          - graphviz=2.50.0=h1b29801_1
          - sel(nowhere): pywin32=306.0.1
          - pip:
            - pandas==2.1.1
    """,
    "setup.cfg": """
        [options]
        python_requires = ==3.10.*
        install_requires =
            scikit-learn==1.3.2  # the model's
        [options.extras_require]
        tables = pandas==2.1.1; tqdm
    """,
}


def pins_of(root, chosen=None, scripts=()):
    return read_pins(find_project([root]), chosen, scripts)


def essentials(pins):
    return pins.scikit_learn, pins.exact, pins.python


EXPECTED = ("1.3.2", {"pandas": "2.1.1"}, "3.10")


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_found_and_is_known_under_any_name(root, tmp_path, write, name):
    write(name, FORMATS[name])
    assert essentials(pins_of(root)) == EXPECTED
    saved = textwrap.dedent(FORMATS[name]).replace("\n", "\r\n").encode("utf-8-sig")
    (tmp_path / "base.pins").write_bytes(saved)
    assert essentials(pins_of(root, tmp_path / "base.pins")) == EXPECTED


def test_condas_names_are_translated_and_its_versions_are_loose(root, write):
    lines = "# $ conda create --name <env> --file <x>\ntzdata=2023c=0\npython-tzdata=2023.3=0\n"
    write("requirements.txt", f"{lines}scikit-learn=1.3.2=0\nshap=0.43.0=pypi_0".encode("utf-16"))
    found = pins_of(root)
    assert (found.exact, found.loose) == ({"tzdata": "2023.3", "shap": "0.43.0"}, ("tzdata",))


def test_pip_lines_of_a_conda_file_may_include_a_file_by_address(root, write):
    write("environment.yml", "dependencies:\n- pip:\n  - -r file:more.txt")
    write("more.txt", "scikit-learn==1.3.2")
    assert pins_of(root).scikit_learn == "1.3.2"


def test_a_scripts_header_comes_before_the_projects_files(root, write):
    write("requirements.txt", "scikit-learn==1.5.2")
    header = """
        # /// script
        # requires-python = "==3.10.*"
        # dependencies = [
        #   "scikit-learn==1.3.2", "pandas==2.1.1",
        # ]
        # ///
    """
    found = pins_of(root, scripts=[write("plain.py"), write("train.py", header)])
    assert essentials(found) == EXPECTED
    assert "requirements.txt asks for scikit-learn==1.5.2" in found.notes[0]


def test_setup_py_is_read_where_it_is_written_out_and_never_run(root, write):
    write("setup.py", "1 / 0\nNEEDS = ['scikit-learn==1.3.2']\nsetup(install_requires=NEEDS)")
    assert pins_of(root).scikit_learn == "1.3.2"
    write("setup.py", "setup(install_requires=['scikit-learn==1.3.2', 'pytz>=2011k'])")
    assert (pins_of(root).scikit_learn, len(pins_of(root).notes)) == ("1.3.2", 1)
    write("setup.py", "setup(install_requires=['scikit-learn==1.3.2'] + more())")
    assert "setup.py seems to name a version" in pins_of(root).notes[0]


def test_a_file_that_is_not_read_is_named(root, write):
    write("setup.py")
    write("Dockerfile", "RUN pip install scikit-learn==1.3.2")
    write("params.yaml", "library: scikit-learn")
    (note,) = pins_of(root).notes
    assert note.startswith("Dockerfile seems to name a version of scikit-learn")
    assert "does not list scikit-learn" in pins_of(root, write("empty.txt")).notes[0]


def test_a_live_environment_gives_its_pins(root, write):
    write(".venv/pyvenv.cfg", "version_info = 3.10.13")
    site = ".venv/Lib/site-packages"
    for name in ("scikit_learn-1.3.2", "pandas-2.1.1"):
        write(f"{site}/{name}.dist-info/METADATA")
    origin = {"url": root.as_uri(), "dir_info": {"editable": True}}
    write(f"{site}/mine-0.1.dist-info/direct_url.json", json.dumps(origin))
    found = pins_of(root, root / ".venv")
    assert (essentials(found), found.folders) == (EXPECTED, (root,))


def locked(*packages):
    return "".join(
        f"[[package]]\nname = '{name}'\nversion = '{version}'\n{more}\n"
        for name, version, more in packages
    )


def test_a_workspaces_member_gets_its_lock_and_its_neighbours(root, write):
    write("pyproject.toml", "[tool.uv.workspace]\nmembers = ['apps/*']\nexclude = ['apps/alone']")
    members = [
        (name, "1", f"source.editable = 'apps/{name}'") for name in ("shop", "tools", "base")
    ]
    write("uv.lock", "version = 1\n" + locked(("scikit-learn", "1.3.2", "source = {}"), *members))
    write(".python-version", "3.10")
    for name in ("shop", "tools", "base", "alone"):
        write(f"apps/{name}/pyproject.toml")
    project = find_project([script := write("apps/shop/train.py", "import tools")])
    found = read_pins(project)
    assert (found.scikit_learn, found.python) == ("1.3.2", "3.10")
    assert script_needs(read_source(script), project, found).requirements == tuple(
        f"{name} @ {(root / 'apps' / name).as_uri()}" for name in ("base", "tools")
    )
    assert pins_of(root / "apps/alone").scikit_learn is None


def test_extras_that_exclude_each_other_are_no_contradiction(root, write):
    versions = [("scikit-learn", version, "source = {}") for version in ("1.10.0", "1.3.2")]
    write("uv.lock", "version = 1\n" + locked(*versions))
    found = pins_of(root)
    assert found.scikit_learn == "1.3.2"
    assert "several versions of scikit-learn" in found.notes[0]


@pytest.mark.parametrize(
    "more",
    [
        "markers = 'extra == \"ml\"'",
        "groups = ['main', 'dev']\nmarkers = { dev = 'sys_platform == \"nowhere\"' }",
    ],
)
def test_poetrys_extras_and_groups_keep_their_pins(root, write, more):
    write(
        "poetry.lock", locked(("scikit-learn", "1.3.2", more)) + "[metadata]\nlock-version = '2.1'"
    )
    assert (pins_of(root).scikit_learn, pins_of(root).notes) == ("1.3.2", ())


@pytest.mark.parametrize(("python", "version"), [("3.7", "1.0.2"), ("3.10", "1.3.2")])
def test_an_old_poetry_lock_has_a_version_for_each_python(root, write, python, version):
    versions = [
        ("scikit-learn", "1.0.2", "python-versions = '>=3.7'"),
        ("scikit-learn", "1.3.2", "python-versions = '>=3.8'"),
    ]
    write("poetry.lock", locked(*versions) + "[metadata]\nlock-version = '2.0'")
    write(".python-version", python)
    assert pins_of(root).scikit_learn == version


@pytest.mark.parametrize(
    "line",
    [
        "scikit-learn==${OUR_VERSION}",
        'scikit-learn==1.3.2 --config-settings="setup-args=-Da b" -Cx=1',
        "scikit-learn @ file:///gone/work/dist/scikit_learn-1.3.2-cp310-cp310-linux_x86_64.whl",
    ],
)
def test_what_pip_reads_in_a_line_is_read(root, write, monkeypatch, line):
    monkeypatch.setenv("OUR_VERSION", "1.3.2")
    write("requirements.txt", line)
    assert pins_of(root).scikit_learn == "1.3.2"


def test_a_freeze_from_conda_without_a_version_says_what_to_do(root, write):
    write("requirements.txt", "scikit-learn @ file:///gone/scikit-learn_1698225128376/work")
    assert "pip list --format=freeze" in pins_of(root).notes[0]


def test_a_build_label_is_dropped_unless_the_name_may_be_a_strangers(root, write):
    write("requirements.txt", "scikit-learn==1.5.2\ntorch==2.5.1+cpu\nour-tool==1.0+corp\n")
    pins = pins_of(root)
    assert pins.exact == {"torch": "2.5.1", "our-tool": "1.0+corp"}
    assert "+cpu of torch" in pins.notes[0]


def test_an_inline_table_may_span_lines(root, write):
    write("pyproject.toml", 'project = {\n  dependencies = ["scikit-learn==1.5.2"],\n}\n')
    assert pins_of(root).scikit_learn == "1.5.2"


def test_a_bare_version_in_a_pipfile_is_a_pin(root, write):
    write("Pipfile", '[packages]\nscikit-learn = "1.5.2"\nmatplotlib = "3.*"\n')
    pins = pins_of(root)
    assert (pins.scikit_learn, pins.declared["matplotlib"]) == ("1.5.2", "matplotlib==3.*")


def test_a_pixi_lock_may_name_its_platforms_and_hold_source_packages(root, write):
    write(
        "pixi.lock",
        f"""
        version: 7
        platforms:
        - {{name: p1, subdir: win-32}}
        - {{name: p2, subdir: {host_platform()}}}
        environments:
          default:
            packages:
              p1:
              - conda: https://example.invalid/win-32/scikit-learn-1.3.2-py311_0.conda
              p2:
              - conda: https://example.invalid/any/scikit-learn-1.5.2-py311_0.conda
              - conda: ./tool
              - conda_source: other[38d076cf] @ .
        packages: []
        """,
    )
    pins = pins_of(root)
    assert (pins.scikit_learn, pins.notes) == ("1.5.2", ())
