"""Calling uv with the user's indexes, and with none of the user's other settings."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from uv import find_uv_bin

from harness.cache import write_whole
from harness.environments.plan import Target
from harness.environments.platforms import UV_PLATFORMS, host_platform
from harness.environments.workspace import Workspace
from harness.errors import HarnessError, UnavailableError, WorkError
from harness.releases.settings import IndexSettings, redact

# By prefix: uv's variables that concern reaching an index, not choosing or installing packages.
_KEPT_VARIABLES = (
    "UV_CONCURRENT_",
    "UV_CREDENTIALS_DIR",
    "UV_HTTP_",
    "UV_INDEX_STRATEGY",
    "UV_OFFLINE",
    "UV_TLS_CA_STORE",
)
_METADATA = Path(__file__).with_name("metadata.toml")

_ACCESS_TROUBLE = r"\b40[13] (Unauthorized|Forbidden)|network was disabled|lookups were disabled"


class NoSolutionError(UnavailableError):
    """The index answered, and no set of wheels meets the requirements."""

    def __init__(self, message: str, wheelless: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.wheelless = frozenset(wheelless)  # packages of which a source archive might do


class Uv:
    def __init__(self, workspace: Workspace, settings: IndexSettings) -> None:
        self._workspace = workspace
        self._settings = settings
        self._program = find_uv_bin()  # now, as its first call is not safe in a thread
        # uv builds with this Python, and takes the kind of wheels to look for from it.
        self.python: Callable[[], str | Path] = lambda: sys.executable

    def options_for(self, target: Target) -> list[str | Path]:
        """Make uv choose wheels for the target, whose interpreter need not be there yet."""
        # The interpreter will be a late patch, but uv reads "3.7" as 3.7.0, which pandas refuses.
        options = ["--python", self.python(), "--python-version", f"{target.python}.99"]
        if target.platform != host_platform():
            options += ["--python-platform", UV_PLATFORMS[target.platform]]
        return options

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
        command += [
            "--config-file",
            self._configuration(),
            "--no-python-downloads",
            "--color",
            "never",
        ]
        command += ["--no-progress", "--cache-dir", cache or self._workspace.scratch / "uv"]
        if self._settings.no_index:
            command.append("--no-index")
        variables = self._variables(local) | (variables or {})
        done = self._workspace.run(command, variables)
        if local and self._settings.folders and "No solution found" in done.stderr:
            # uv takes all of a version from the first index that has any file of it, so a wheel
            # on disk for another Python hides the right one.
            done = self._workspace.run(command, variables | self._with_folders_last())
        if done.returncode:
            raise self._failure(purpose, done.stderr)
        return done

    def _with_folders_last(self) -> dict[str, str]:
        from pypi_simple import PYPI_SIMPLE_ENDPOINT

        settings = self._settings
        extra = () if settings.ignored_codes else settings.extra  # see `_configuration`
        order = [*extra, settings.default or PYPI_SIMPLE_ENDPOINT, *settings.folders]
        return {"UV_INDEX": " ".join(order[:-1]), "UV_DEFAULT_INDEX": order[-1]}

    def _configuration(self) -> Path:
        """Only a file can say which answers of an index to ignore. It gets no credentials."""
        settings, file = self._settings, self._workspace.scratch / "uv.toml"
        if not settings.ignored_codes:
            return _METADATA
        if not file.exists():
            import tomlkit

            document = tomlkit.loads(_METADATA.read_bytes())
            document["index"] = [
                {"name": f"extra{number}", "url": re.sub(r"(?<=://)[^/]*@", "", url)}
                | {"ignore-error-codes": settings.ignored_codes.get(url, [])}
                for number, url in enumerate(settings.extra)
            ]
            write_whole(file, tomlkit.dumps(document).encode())
        return file

    def _is_refusal(self, output: str) -> bool:
        """uv reports these as "no solution" too, but they say nothing about what exists."""
        extra = [redact(url).rstrip("/") for url in self._settings.extra]
        lines = output.splitlines()
        # An extra index may answer 403 for what it lacks. uv goes on unless it is the first to ask.
        passed_over = self._settings.ignored_codes or "unsafe" in self._variables(False).get(
            "UV_INDEX_STRATEGY", ""
        )
        if passed_over:
            lines = [
                s for s in lines if not ("403" in s and any(url in redact(s) for url in extra))
            ]
        return any(re.search(_ACCESS_TROUBLE, line) for line in lines)

    def _variables(self, local: bool) -> dict[str, str]:
        """Addresses go by variable, since other users of the machine can read arguments."""
        settings = self._settings
        local = local or settings.no_index
        connection = settings.connection
        extra = () if settings.ignored_codes else settings.extra  # see `_configuration`
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name.startswith(_KEPT_VARIABLES)
            or not name.startswith(("UV_", "PYTHON", "VIRTUAL_ENV", "CONDA_", "RUST_LOG"))
        }
        chosen = {
            "UV_DEFAULT_INDEX": settings.default,
            "UV_INDEX": " ".join([*extra, *(settings.folders if local else ())]),
            "UV_FIND_LINKS": ",".join(settings.find_links if local else ()),
            "UV_INSECURE_HOST": " ".join(connection.insecure_hosts),
            "UV_KEYRING_PROVIDER": "subprocess" if connection.uses_keyring else "",
            "UV_HTTP_RETRIES": str(connection.retries),
            "UV_NO_WRAP": "1",
            # uv assumes macOS 13 otherwise, and some wheels are only built for 14.
            "MACOSX_DEPLOYMENT_TARGET": _macos_version(),
        }
        for number, url in enumerate(
            map(urlsplit, settings.extra if settings.ignored_codes else ())
        ):
            chosen[f"UV_INDEX_EXTRA{number}_USERNAME"] = unquote(url.username or "")
            chosen[f"UV_INDEX_EXTRA{number}_PASSWORD"] = unquote(url.password or "")
        chosen |= connection.variables(self._workspace.scratch / "certificates.pem")
        given = {name: value for name, value in chosen.items() if value}
        return settings.uv_variables | inherited | given

    def _failure(self, purpose: str, output: str) -> HarnessError:
        lines = [line.strip(" ×│├╰─▶") for line in output.splitlines()]  # noqa: RUF001
        told = [line for line in lines if line and not line.startswith(("warning:", "Using "))]
        cause = self._settings.redact(" ".join(told))
        cause = re.sub(r"\b(error|cause): ", "", cause)
        cause = cause if len(cause) <= 900 else f"{cause[:450]} [...] {cause[-450:]}"
        if "No solution found" in output and not self._is_refusal(output):
            reason = re.sub(r"^.*?No solution found[^:]*?dependencies:?\s*", "", cause)
            wheelless = re.findall(r"Wheels are required for `([\w.-]+)`", output)
            reason = re.sub(r" hint: Wheels are required .*?`\)", "", reason)
            return NoSolutionError(reason, wheelless)
        if "hash mismatch" in output.lower():
            remedy = "The index serves another file than the published one: check the mirror."
        elif re.search(r"\b40[13] ", output):
            remedy = "Check the credentials for the package index."
        elif "invalid peer certificate" in output:
            cause = cause.partition(" hint: ")[0]  # it names options of uv's own
            remedy = (
                "Add the certificate that signs it to the system, or name its file in PIP_CERT."
            )
        elif "Failed to build" in output:
            remedy = "Check that `pip wheel` can build it, and give that wheel to --with."
        else:
            remedy = "Check the network and the index settings of pip or uv, then try again."
        return WorkError(f"Could not {purpose}: {cause.rstrip('.')}. {remedy}")


def _macos_version() -> str:
    import platform

    return ".".join(platform.mac_ver()[0].split(".")[:2])
