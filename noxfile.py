"""The project's tasks. `nox -l` lists them; words after `--` go to the command that they run."""

import os
import sys
from pathlib import Path

import nox

ROOT = Path(__file__).resolve().parent
sys.path.insert(0, str(ROOT))

# Needs only what nox itself depends on, so sessions can be listed before anything is installed.
from harness.releases import Catalogue  # noqa: E402
from harness.releases.spec import exact_spec  # noqa: E402

# The sessions share one environment for the host. The harness builds those of the releases.
nox.options.default_venv_backend = "none"
nox.options.sessions = ["matrix"]
HOST = ROOT / ".nox" / "host"
PYTHON = HOST / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CATALOGUE = Catalogue()
SHIPPED = CATALOGUE.defaults_among(CATALOGUE.known)
# One process more than there are cores, as some of them are always waiting for the index.
PARALLEL = ("-n", str((os.cpu_count() or 1) + 1), "--dist", "loadfile", "--no-loadscope-reorder")


def run_module(session: nox.Session, *arguments: str, group: str | None = None) -> None:
    """Run `python -m ...` in the host environment, after installing what has changed."""
    project = ROOT / "pyproject.toml"
    wanted = f"{ROOT}\n{project.read_text(encoding='utf-8')}"
    stamp = HOST / f"installed-{group or 'project'}"
    if not (PYTHON.exists() and stamp.exists() and stamp.read_text(encoding="utf-8") == wanted):
        extra = (
            nox.project.dependency_groups(nox.project.load_toml(project), group) if group else ()
        )
        session.run(sys.executable, "-m", "venv", str(HOST), external=True)
        session.run(str(PYTHON), "-m", "pip", "install", "-q", "-e", ".", *extra, external=True)
        stamp.write_text(wanted, encoding="utf-8")
    variables = {"PYTHONDONTWRITEBYTECODE": None}  # compiling anew would double the start-up
    session.run(str(PYTHON), "-m", *arguments, env=variables, external=True)


@nox.session
def matrix(session: nox.Session) -> None:
    """Run the bundled scenarios on the default releases, into results/."""
    options = "--saved-models", "--compact"
    run_module(session, "harness", "run", "--bundled", *options, *session.posargs)


@nox.session
@nox.parametrize("version", [nox.param(r.version, id=r.version) for r in SHIPPED])
def release(session: nox.Session, version: str) -> None:
    """Run the bundled scenarios on one release."""
    options = "--bundled", "-r", exact_spec(version), "--out", f".nox/results/{version}"
    run_module(session, "harness", "run", *options, *session.posargs)


@nox.session
def check(session: nox.Session) -> None:
    """Compare the newest release with the accepted one."""
    options = "--bundled", "--out", ".nox/results/check"
    run_module(session, "harness", "check", *options, *session.posargs)


@nox.session
def report(session: nox.Session) -> None:
    """Render the reports again from results/."""
    run_module(session, "harness", "report", "--compact", *session.posargs)


@nox.session
def atlas(session: nox.Session) -> None:
    """Run every estimator on the default releases, into results/atlas/."""
    run_module(session, "harness", "atlas", *session.posargs)


@nox.session
def bench(session: nox.Session) -> None:
    """Time the harness beside tox-uv and nox with uv."""
    run_module(session, "tests.benchmark", *session.posargs, group="bench")


@nox.session
@nox.parametrize(
    "module",
    [
        nox.param("tests.accuracy", id="upgrade"),
        nox.param("tests.accuracy.upstream", id="upstream"),
    ],
)
def accuracy(session: nox.Session, module: str) -> None:
    """Measure `harness upgrade` on real scripts, and the changelog entries that causes name."""
    run_module(session, module, *session.posargs)


@nox.session
def relock(session: nox.Session) -> None:
    """Regenerate the shipped release list and locks."""
    run_module(session, "harness.environments.relock", *session.posargs)


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests, on real releases."""
    run_module(session, "pytest", *PARALLEL, *session.posargs, group="test")


@nox.session
def coverage(session: nox.Session) -> None:
    """Run all the tests, the long ones too, and list the lines that none of them runs."""
    run_module(session, "tests.coverage", *PARALLEL, "-m", "", *session.posargs, group="test")


@nox.session
def wine(session: nox.Session) -> None:
    """Run a smoke test on Windows binaries, under Wine."""
    run_module(session, "pytest", "tests/wine/smoke.py", *session.posargs, group="test")


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff on all code, and strict mypy on the source."""
    run_module(session, "ruff", "check", ".", group="lint")
    run_module(session, "ruff", "format", "--check", ".", group="lint")
    run_module(session, "mypy", group="lint")
