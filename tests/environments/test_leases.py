from concurrent.futures import ThreadPoolExecutor

from harness.environments.workspace import Workspace


def test_commands_that_start_as_others_end_do_not_trip_over_them(tmp_path):
    def come_and_go(_):
        for _ in range(300):
            workspace = Workspace(tmp_path)
            workspace.open()
            assert workspace.scratch.is_dir()
            workspace.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(come_and_go, range(4)))
