import pytest

from harness.environments.imports import main_modules


@pytest.mark.parametrize(
    ("package", "modules", "expected"),
    [
        ("mlflow-skinny", ["mlflow", "pylint_plugins"], ["mlflow"]),
        ("google-auth", ["google", "google_auth"], ["google_auth"]),
        ("pyyaml", ["yaml", "_yaml", "tests"], ["yaml"]),
    ],
)
def test_only_what_users_import_has_to_import(tmp_path, package, modules, expected):
    for module in modules:
        (tmp_path / f"{module}.py").touch()
    assert main_modules(package, tmp_path) == expected
