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


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if f"{item.path.parent.name}/{item.path.name}" in LONG_FILES:
            item.add_marker(pytest.mark.long)
