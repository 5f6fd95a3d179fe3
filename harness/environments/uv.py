"""Calling uv with the user's indexes, and with none of the user's other settings."""

import os
import re
import subprocess
from pathlib import Path

from uv import find_uv_bin

from harness.environments.workspace import Workspace
from harness.errors import HarnessError, UnavailableError, WorkError
from harness.releases.settings import IndexSettings

# By prefix: uv's variables that concern reaching an index, not choosing or installing packages.
_KEPT_VARIABLES = (
    "UV_CONCURRENT_",
    "UV_CREDENTIALS_DIR",
    "UV_HTTP_",
    "UV_INDEX_STRATEGY",
    "UV_KEYRING_PROVIDER",
    "UV_NATIVE_TLS",
    "UV_OFFLINE",
    "UV_SYSTEM_CERTS",
)
_METADATA = Path(__file__).with_name("metadata.toml")

# uv reports these as "no solution" too, but they say nothing about what exists.
_ACCESS_TROUBLE = r"\b40[13] (Unauthorized|Forbidden)|network was disabled|lookups were disabled"


class NoSolutionError(UnavailableError):
    """The index answered, and no set of wheels meets the requirements."""


class Uv:
    def __init__(self, workspace: Workspace, settings: IndexSettings) -> None:
        self._workspace = workspace
        self._settings = settings
        self._program = find_uv_bin()  # now, as its first call is not safe in a thread

    def run(
        self,
        purpose: str,
        *arguments: str | Path,
        cache: Path | None = None,
        local: bool = True,
        variables: dict[str, str] | None = None,
    ) -> subprocess.CompletedProcess[str]:
        """`purpose` completes "Could not ..." in the message of a failure.

        `local` adds the user's find-links and indexes on disk.
        """
        command: list[str | Path] = [self._program, *arguments]
        command += ["--config-file", _METADATA, "--no-python-downloads", "--color", "never"]
        command += ["--no-progress", "--cache-dir", cache or self._workspace.scratch / "uv"]
        if self._settings.no_index:
            command.append("--no-index")
        done = self._workspace.run(command, self._variables(local) | (variables or {}))
        if done.returncode:
            raise self._failure(purpose, done.stderr)
        return done

    def _variables(self, local: bool) -> dict[str, str]:
        """Addresses go by variable, since other users of the machine can read arguments."""
        settings = self._settings
        local = local or settings.no_index
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name.startswith(_KEPT_VARIABLES)
            or not name.startswith(("UV_", "PYTHON", "VIRTUAL_ENV", "CONDA_", "RUST_LOG"))
        }
        chosen = {
            "UV_DEFAULT_INDEX": settings.default,
            "UV_INDEX": " ".join([*settings.extra, *(settings.folders if local else ())]),
            "UV_FIND_LINKS": ",".join(settings.find_links if local else ()),
            "UV_INSECURE_HOST": " ".join(settings.insecure_hosts),
            "SSL_CERT_FILE": settings.certificate,
            "UV_NO_WRAP": "1",
            # uv assumes macOS 13 otherwise, and some wheels are only built for 14.
            "MACOSX_DEPLOYMENT_TARGET": _macos_version(),
        }
        given = {name: value for name, value in chosen.items() if value}
        return settings.uv_variables | inherited | given

    def _failure(self, purpose: str, output: str) -> HarnessError:
        lines = [line.strip(" ×│├╰─▶") for line in output.splitlines()]  # noqa: RUF001
        told = [line for line in lines if line and not line.startswith(("warning:", "Using "))]
        cause = self._settings.redact(" ".join(told))
        cause = re.sub(r"\b(error|cause): ", "", cause)
        cause = cause if len(cause) <= 900 else f"{cause[:450]} [...] {cause[-450:]}"
        if "No solution found" in output and not re.search(_ACCESS_TROUBLE, output):
            reason = re.sub(r"^.*?No solution found[^:]*?dependencies:?\s*", "", cause)
            return NoSolutionError(reason)
        if "hash mismatch" in output.lower():
            remedy = "The index serves another file than the published one: check the mirror."
        elif re.search(r"\b40[13] ", output):
            remedy = "Check the credentials for the package index."
        elif "Failed to build" in output:
            remedy = "Check that `uv build --wheel` works in that folder."
        else:
            remedy = "Check the network and the index settings of pip or uv, then try again."
        return WorkError(f"Could not {purpose}: {cause.rstrip('.')}. {remedy}")


def _macos_version() -> str:
    import platform

    return ".".join(platform.mac_ver()[0].split(".")[:2])
