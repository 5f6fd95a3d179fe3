"""`harness run --watch`."""

import json
import subprocess
from itertools import takewhile

from tests.support.cli import command, write


def test_each_edit_gives_a_new_table_and_a_mistake_does_not_end_it(tmp_path):
    script = "from sklearn.svm import SVC\nfrom data import NUMBER\nprint(NUMBER)\n"
    write(tmp_path, "job.py", script)
    write(tmp_path, "data.py", "NUMBER = 1\n")
    arguments = command("run", "job.py", "-r", "1.3.1,1.3.2", "--watch")
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as host:

        def next_table():
            said = "".join(takewhile(lambda line: "Watching" not in line, host.stderr))
            (scenario,) = json.loads((tmp_path / "results/matrix.json").read_bytes())["scenarios"]
            return [run["output"] for run in scenario["runs"]], said

        try:
            assert next_table()[0] == ["1\n", "1\n"]
            write(tmp_path, "data.py", "NUMBER = 2\n")
            assert next_table()[0] == ["2\n", "2\n"]
            write(tmp_path, "job.py", script + "import no_such_package_here\n")
            assert "--with" in next_table()[1]
            write(tmp_path, "job.py", script + "print(3)\n")
            assert next_table()[0] == ["2\n3\n", "2\n3\n"]
        finally:
            host.terminate()
    assert host.returncode == 0
