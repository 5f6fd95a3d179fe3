"""`--write` moves pins in the files that people edit, and names the command for the others."""

import json
import random
import re
import textwrap

import pytest
from packaging.requirements import Requirement

from harness.project.pins.formats import read_listing
from harness.project.pins.installed import oldest_python_for
from harness.project.pins.moving import PinMove, moved_pins

TESTED = {"scikit-learn": "1.10.0", "numpy": "2.4.6", "matplotlib": "3.11.2", "torch": "2.9.1"}


def moved(root, name, **options):
    result = moved_pins(root, TESTED, "3.12.8", **options)
    assert not result.unread
    return result.files.get(root / name, (root / name).read_bytes()).decode()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("scikit-learn==1.3.2", "scikit-learn==1.10.0"),
        ("Scikit_Learn [alldeps] == 1.3  # why", "Scikit_Learn [alldeps] == 1.10.0  # why"),
        ("scikit-learn==1.3.*", "scikit-learn==1.10.*"),
        ("scikit-learn>=1.0, <1.5", "scikit-learn>=1.0, <1.11"),
        ("scikit-learn (<1.5.0)", "scikit-learn (<1.11.0)"),
        ("scikit-learn<=1.4.2", "scikit-learn<=1.10.0"),
        ("scikit-learn~=1.3.0", "scikit-learn~=1.10.0"),
        ("scikit-learn!=1.10.0, >=1", "scikit-learn>=1"),
        ("scikit-learn>1.11", "scikit-learn>=1.10.0"),
        ("numpy<2", "numpy<3"),
        ("numpy<2.0.0a0", "numpy<3.0.0a0"),
        ("numpy~=1.26", "numpy~=2.4"),
        ("torch==2.5.1+cpu", "torch==2.9.1+cpu"),
        ("numpy==1.21; os_name == 'nt'", "numpy==2.4.6; os_name == 'nt'"),
        ("numpy==1.21; python_version < '3.9'", None),
        ("scikit-learn~=1.3", None),
        ("scikit-learn==1.10", None),
        ("scikit-learn-extra==0.2.0", None),
        ("# scikit-learn==1.3.2", None),
        ("sklearn==0.0", None),
        ("numpy @ https://example.invalid/numpy-1.0.zip", None),
    ],
)
def test_a_requirement_moves_as_little_as_it_can(root, write, old, new):
    write("requirements.txt", old)
    assert moved(root, "requirements.txt") == (new or old)


# Each `[[old|new]]` is a place that moves.
FILES = {
    "pyproject.toml": """
        [project]
        requires-python = ">=3.8,[[<3.11|<3.13]]"  # it's "old"
        description = '''numpy==1.0 isn't asked for'''
        dependencies = ["numpy==[[1.26.4|2.4.6]]; python_version > \\"3.9\\"", 'scikit-learn>=1']
        optional-dependencies = { "plot" = ["matplotlib<[[3.8|3.12]]"], oldest = ["numpy==1.17"] }
        [build-system]
        requires = ["numpy==1.19"]
        [dependency-groups]
        dev = [{ include-group = "x" }, "torch==[[1.13.1|2.9.1]]"]
        [tool.poetry.dependencies]
        python = "[[~3.9|~3.12]]"
        "scikit-learn" = "[[1.3.2|1.10.0]]"
        matplotlib = "^3.5"
        numpy = [
            { version = "^1.19", python = "<3.9" },
            { version = "[[^1.26|^2.4]]", python = ">=3.9" },
        ]
        [tool.poetry.group.gpu.dependencies.torch]
        version = "^0.4 || [[~1.13.1|~2.9.1]]"
        [tool.pixi.dependencies]
        matplotlib-base = ">=3.5,<[[3.6|3.12]]"
    """,
    "pixi.toml": """
        [dependencies]
        python = "[[3.10|3.12]].*"
        scikit-learn = {
            version = "==[[1.3.2|1.10.0]]", channel = "conda-forge",
        }
        [target.linux-64.pypi-dependencies]
        numpy = "<[[2|3]]"
        [feature.py39.dependencies]
        python = "3.9.*"
        numpy = "1.21.*"
    """,
    "Pipfile": """
        [packages]
        scikit-learn = "[[1.5.2|1.10.0]]"
        numpy = { version = "==[[1.26.4|2.4.6]]", extras = ["x"] }
        torch = "*"
        [requires]
        python_version = "[[3.9|3.12]]"
    """,
    "environment.yml": """
        name: numpy=1.0  # é
        dependencies:
          - python=[[3.9|3.12]]
          - conda-forge::scikit-learn=[[1.3.2=py39_0|1.10.0]]
          - "matplotlib-base [[3.5|3.11]].*"
          - pytorch=[[1.13|2.9]]  # a series
          - pip:
            - numpy==[[1.26.4|2.4.6]]
    """,
    "setup.cfg": """
        [metadata]
        description = numpy==1.0
        [options]
        python_requires = >=3.7, <[[3.10|3.13]]
        install_requires =
            # a comment

            scikit-learn==[[1.3.2|1.10.0]]
            numpy<[[2|3]]; python_version > "3.8"
        [options.extras_require]
        all = torch==[[2.0|2.9.1]]; matplotlib<[[3.6|3.12]]
    """,
    "setup.py": """
        NOTE = "numpy==1.0"
        BASE = ["é", 'scikit-learn==[[1.3.2|1.10.0]]']
        setup(
            install_requires=BASE + ["numpy>=1.17,<[[2|3]]"],
            extras_require={"plot": '''
                matplotlib==[[3.5.0|3.11.2]]
            '''},
            python_requires=">=3.6",
        )
    """,
    "train.py": """
        # /// script
        # requires-python = "==[[3.10|3.12]].*"
        #
        # dependencies = [
        #   "scikit-learn==[[1.3.2|1.10.0]]",
        # ]
        # ///
        print("numpy==1.0")
    """,
    ".python-version": "[[3.9.18|3.12.8]]\n",
}


def side(template, index):
    return re.sub(r"\[\[([^|\]]*)\|([^\]]*)\]\]", rf"\{index}", textwrap.dedent(template))


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_each_format_changes_only_at_its_pins(root, write, name, encoding, newline):
    old, new = (side(FILES[name], i).replace("\n", newline).encode(encoding) for i in (1, 2))
    file = write(name, old)
    assert moved_pins(root, TESTED, "3.12.8").files == {file: new}
    assert file.read_bytes() == old
    write(name, new)
    assert moved_pins(root, TESTED, "3.12.8").files == {}


def test_includes_are_followed_inside_the_project_only(root, write):
    write("requirements.txt", "-r deps/base.txt\n-c ../shared.txt\n-r requirements.txt\n")
    base = write("deps/base.txt", "--constraint=limits.txt\nnumpy==1.26.4\n".encode("utf-16"))
    limits = write("deps/limits.txt", "scikit-learn<1.5\n")
    write("../shared.txt", "numpy<2\n")
    write("requirements-min.txt", "numpy==1.17\n")
    result = moved_pins(root, TESTED, "3.12.8")
    assert result.moves == [
        PinMove(base, "numpy", "==1.26.4", "==2.4.6"),
        PinMove(limits, "scikit-learn", "<1.5", "<1.11"),
    ]
    assert result.files[base] == "--constraint=limits.txt\nnumpy==2.4.6\n".encode("utf-16")
    assert result.lock_command is None


def test_a_broken_file_is_named_and_the_others_move(root, write):
    broken, good = write("pyproject.toml", "[project"), write("requirements.txt", "numpy<2")
    result = moved_pins(root, TESTED, "3.12.8")
    assert (result.unread, list(result.files)) == ([broken], [good])


UV_LOCK = """
    version = 1
    [[package]]
    name = "scikit-learn"
    version = "1.3.2"
    source = { registry = "https://example.invalid/simple" }
"""
LOCKED = '[[package]]\nname = "scikit-learn"\nversion = "1.3.2"\n[metadata]\n'
UPGRADE = "--upgrade-package scikit-learn==1.10.0"
PIN = "\nscikit-learn==1.3.2\n"
UV_HEADER = "# This file was autogenerated by uv via the following command:\n#    uv "


@pytest.mark.parametrize(
    ("files", "command", "is_exact"),
    [
        ({"uv.lock": UV_LOCK}, f"uv lock {UPGRADE}", True),
        ({"uv.lock": UV_LOCK.replace("1.3.2", "1.10.0")}, None, True),
        (
            {"requirements.txt": f"{UV_HEADER}export --no-hashes{PIN}", "uv.lock": UV_LOCK},
            f"uv lock {UPGRADE} && uv export --no-hashes --output-file requirements.txt",
            True,
        ),
        (
            {"requirements.txt": f"{UV_HEADER}pip compile 'a b.in' --python-version 3.9 -o r{PIN}"},
            f"uv pip compile 'a b.in' --python-version 3.12 -o r {UPGRADE}",
            True,
        ),
        (
            {"requirements.txt": f"# autogenerated by pip-compile\n#    pip-compile a; rm b{PIN}"},
            f"pip-compile 'a;' rm b {UPGRADE}",
            True,
        ),
        (
            {"requirements.txt": "scikit-learn==1.3.2 --hash=sha256:00", "requirements.in": ""},
            "pip-compile --generate-hashes --output-file requirements.txt requirements.in "
            + UPGRADE,
            True,
        ),
        (
            {"poetry.lock": LOCKED + 'lock-version = "2.0"'},
            "poetry update --lock scikit-learn",
            False,
        ),
        ({"pdm.lock": LOCKED + 'lock_version = "4.5"'}, "pdm update --no-sync scikit-learn", False),
        (
            {"Pipfile.lock": json.dumps({"_meta": {}, "default": {"numpy": {"version": "==1.0"}}})},
            "pipenv upgrade --lock-only numpy==2.4.6",
            False,
        ),
        (
            {"environment.yml": "dependencies:\n- python=3.9.1=h1_0\n- numpy=1.21.0=py39_0\n"},
            "conda install python=3.12 numpy=2.4.6 && conda env export > environment.yml",
            True,
        ),
    ],
)
def test_a_generated_file_is_left_to_its_tool(root, write, files, command, is_exact):
    for name, content in files.items():
        write(name, content)
    result = moved_pins(root, TESTED, "3.12.8")
    assert (result.files, result.lock_command, result.lock_is_exact) == ({}, command, is_exact)


def test_the_oldest_python_rises_only_where_a_lock_must_cover_it(root, write):
    write("env/lib/python3.12/site-packages/a-1.dist-info/METADATA", "Requires-Python: >=3.9\n")
    write("env/lib/python3.12/site-packages/b-1.dist-info/METADATA", "Requires-Python: <4,>=3.11\n")
    oldest = oldest_python_for(root / "env")
    write("pyproject.toml", '[project]\nrequires-python = ">=3.8"')
    assert ">=3.8" in moved(root, "pyproject.toml", oldest_python=oldest)
    write("uv.lock", UV_LOCK)
    assert ">=3.11" in moved(root, "pyproject.toml", oldest_python=oldest)


def test_any_specifier_ends_up_allowing_the_tested_version(root, write):
    chance = random.Random(0)
    layouts = {
        "requirements.txt": "# head\n{name} {specifier}  # tail\n",
        "pyproject.toml": "[project]\ndependencies = [ '{name}{specifier}' ]  # tail\n",
        "Pipfile": "[packages]\n{name} = '{specifier}'  # tail\n",
        "setup.py": "setup(install_requires=['{name}{specifier}'])  # tail\n",
        "environment.yml": "dependencies:\n- {name}{specifier}  # tail\n",
    }

    def version(parts):
        return ".".join(str(chance.choice([0, 1, 2, 10])) for _ in range(parts))

    def clause():
        operator = chance.choice(["==", "<", "<=", ">", ">=", "!=", "~="])
        star = ".*" if operator in ("==", "!=") and chance.random() < 0.3 else ""
        return operator + version(chance.randint(2, 3 - bool(star))) + star

    for _ in range(300):
        name, layout = chance.choice(list(layouts.items()))
        tested, specifier = version(3), ",".join(clause() for _ in range(chance.randint(1, 3)))
        if name == "environment.yml":  # Among other clauses, conda ignores the star of `==1.2.*`.
            specifier = re.sub(r"(==[\d.]+)\.\*", r"\1", specifier)
        old = layout.format(name="numpy", specifier=specifier)
        file = write(name, old)
        result = moved_pins(root, {"numpy": tested}, "3.12.8")
        if Requirement(f"numpy{specifier}").specifier.contains(tested):
            assert not result.files, (specifier, tested)
        else:
            (move,) = result.moves
            new = layout.format(name="numpy", specifier=move.new)
            assert result.files == {file: new.encode()}
            write(name, new)
            (requirement,) = read_listing(file).requirements
            assert requirement.specifier.contains(tested), (specifier, tested, move.new)
            assert not moved_pins(root, {"numpy": tested}, "3.12.8").files
        file.unlink()


def test_a_matrix_of_versions_to_test_stays(tmp_path):
    text = """
        [project]
        dependencies = ["scikit-learn>=1.2,<1.10", "numpy==1.26.4"]

        [dependency-groups]
        older = ["scikit-learn~=1.2.0", "numpy<2"]
        newer = ["scikit-learn==1.9.1", "numpy==1.26.4"]
        """
    (tmp_path / "pyproject.toml").write_text(text := textwrap.dedent(text))

    result = moved_pins(tmp_path, TESTED, "3.12.8")

    for old, new in ("<1.10", "<1.11"), ("1.26.4", "2.4.6"), ("<2", "<3"):
        text = text.replace(old, new)
    assert list(result.files.values()) == [text.encode()]
    assert [package for _, package in result.alternatives] == ["scikit-learn"]
