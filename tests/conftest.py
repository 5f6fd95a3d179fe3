import signal

import pytest

# A shell's background job starts with Ctrl-C ignored, and would hand that on to the commands.
signal.signal(signal.SIGINT, signal.default_int_handler)

# With these, CI takes more than 15 minutes from an empty cache.
LONG_FILES = {
    "commands/test_command_lines.py",
    "environments/test_faults.py",
    "environments/test_packages.py",
    "explain/test_cases.py",
    "explain/test_explanations.py",
    "explain/test_indirect_code.py",
    "gate/test_candidates.py",
    "library/test_sample_library.py",
    "models/test_formats.py",
    "models/test_questions.py",
    "models/test_reading.py",
    "running/test_faults.py",
    "stacks/test_pull_requests.py",
    "upgrade/test_without_recipes.py",
    "verdict/test_real_changes.py",
}
# These start first, so that no core is left alone with one of them at the end.
SLOWEST_FILES = (
    "commands/test_book.py",
    "verdict/test_channels.py",
    "commands/test_whole_projects.py",
    "probe/test_capture.py",
    "verdict/test_equality.py",
    "upgrade/test_upgrade.py",
    "models/test_migration.py",
    "upgrade/test_old_packages.py",
    "models/test_verdicts.py",
    "harm/test_marked_cells.py",
    "harm/test_writes.py",
    "commands/test_run.py",
    "verdict/test_unseen_and_unused.py",
    "harm/test_data.py",
    "commands/test_reach.py",
)


def file_of(item):
    return f"{item.path.parent.name}/{item.path.name}"


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: (*SLOWEST_FILES, file_of(item)).index(file_of(item)))
    for item in items:
        if file_of(item) in LONG_FILES:
            item.add_marker(pytest.mark.long)
