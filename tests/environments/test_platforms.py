"""What an environment's processes are given on systems other than the one that runs the tests."""

import subprocess
import sys
from pathlib import Path

import pytest

from harness.environments import Environment
from harness.probe import tools

ENVIRONMENT = Environment("1.5.2", "3.10.1", Path("venv/bin/python"), {}, "key", Path("base"))


def test_macos_finds_the_openmp_library_beside_the_interpreter(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.delenv("DYLD_FALLBACK_LIBRARY_PATH", raising=False)
    folders = ENVIRONMENT.variables()["DYLD_FALLBACK_LIBRARY_PATH"].split(":")
    assert folders == [str(Path("base/lib")), "/usr/local/lib", "/usr/lib"]


@pytest.mark.skipif(sys.platform == "win32", reason="the tools are shell scripts")
def test_a_commands_python_gets_back_what_macos_takes_from_a_shell(monkeypatch, tmp_path):
    (start := tmp_path / "start.py").write_text(
        "import os; print(os.environ['DYLD_FALLBACK_LIBRARY_PATH'])"
    )
    monkeypatch.setattr(tools, "START", str(start))
    monkeypatch.setenv("DYLD_FALLBACK_LIBRARY_PATH", "/my base/lib")
    tools.write(str(tmp_path / "bin"), {}, "")
    monkeypatch.delenv("DYLD_FALLBACK_LIBRARY_PATH")
    assert subprocess.check_output(tmp_path / "bin" / "python", text=True) == "/my base/lib\n"


def test_on_windows_files_are_read_as_the_users_own_python_reads_them(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.delenv("PYTHONUTF8", raising=False)
    assert not ENVIRONMENT.variables()["PYTHONUTF8"]
    monkeypatch.setenv("PYTHONUTF8", "1")
    assert ENVIRONMENT.variables()["PYTHONUTF8"] == "1"
