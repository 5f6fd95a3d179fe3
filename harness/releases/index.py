"""Asking a package index what it has. Slow to import, so only paths that go online do."""

import contextlib
import queue
import threading
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pypi_simple
import requests
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from harness.errors import WorkError
from harness.releases.release import Release, Wheel, wheel_pythons
from harness.releases.session import IndexSession
from harness.releases.settings import IndexSettings, local_path, redact

PATIENCE = 30.0  # seconds, where the work cannot go on without the index

_Files = list[pypi_simple.DistributionPackage]


def configured_wheels(
    project: str, settings: IndexSettings, timeout: float = PATIENCE
) -> list[Wheel]:
    """A project's wheels on all of the user's indexes."""
    return [
        wheel for url in _urls(settings) for wheel in list_wheels(project, url, settings, timeout)
    ]


def list_wheels(
    project: str, url: str, settings: IndexSettings, timeout: float = PATIENCE
) -> list[Wheel]:
    files = _list_files(project, url, settings, timeout)
    return [_describe(file, url) for file in files if file.filename.endswith(".whl")]


def source_archives(
    project: str, settings: IndexSettings, timeout: float = PATIENCE
) -> dict[str, Wheel]:
    """Each version's source archive on the user's indexes, in the form that `download` takes."""
    return {
        file.version: _describe(file, url)
        for url in reversed(_urls(settings))
        for file in _list_files(project, url, settings, timeout)
        if file.version and file.package_type == "sdist"
    }


def releases_of(wheels: list[Wheel]) -> list[Release]:
    """The releases that these wheels make up, oldest first, each carrying its wheels."""
    groups: dict[str, list[Wheel]] = {}
    for wheel in wheels:
        with contextlib.suppress(InvalidWheelFilename):
            groups.setdefault(str(parse_wheel_filename(wheel.filename)[1]), []).append(wheel)
    return sorted(
        Release(
            version,
            # The first upload: wheels for a new Python can follow months later.
            day=min((wheel.uploaded for wheel in group if wheel.uploaded), default=None),
            pythons=wheel_pythons(wheel.filename for wheel in group),
            wheels=tuple(group),
        )
        for version, group in groups.items()
    )


def published_releases(wheels: list[Wheel]) -> list[Release]:
    """The releases on offer, to be installed by version from the configured index."""
    offered = [wheel for wheel in wheels if not wheel.yanked]
    return [replace(release, wheels=()) for release in releases_of(offered)]


def download(wheel: Wheel, target: Path, settings: IndexSettings) -> None:
    if source := local_path(wheel.url):
        target.write_bytes(source.read_bytes())
        return
    try:
        with (
            IndexSession(wheel.url, settings.connection) as session,
            session.get(wheel.url, stream=True, timeout=PATIENCE) as reply,
            target.open("wb") as file,
        ):
            reply.raise_for_status()
            file.writelines(reply.iter_content(1 << 20))
    except requests.RequestException as error:
        raise _failure(f"{wheel.filename} could not be downloaded", error, wheel.url) from None


def _urls(settings: IndexSettings) -> tuple[str, ...]:
    if settings.no_index:
        raise WorkError("The package index is turned off (no-index) in pip's or uv's settings.")
    return (settings.default or pypi_simple.PYPI_SIMPLE_ENDPOINT, *settings.extra)


def _list_files(project: str, url: str, settings: IndexSettings, timeout: float) -> _Files:
    answers: queue.SimpleQueue[_Files | Exception] = queue.SimpleQueue()

    def ask() -> None:
        try:
            answers.put(_read_page(project, url, settings, timeout))
        except Exception as error:  # whatever a broken server provokes in the parsers
            answers.put(error)

    # A socket's timeout is for each read, so a server that trickles would never meet it.
    threading.Thread(target=ask, daemon=True).start()
    try:
        answer = answers.get(timeout=timeout)
    except queue.Empty:
        answer = requests.Timeout()
    if isinstance(answer, Exception):
        raise _failure(f"The package index {url} could not be read", answer, url)
    # Only an index on disk may point at files on disk.
    return [file for file in answer if local_path(url) or not local_path(file.url)]


def _read_page(project: str, url: str, settings: IndexSettings, timeout: float) -> _Files:
    try:
        if folder := local_path(url):
            file = folder.resolve() / project / "index.html"
            page = pypi_simple.ProjectPage.from_html(project, file.read_bytes(), file.as_uri())
            return page.packages
        with IndexSession(url, settings.connection) as session:
            client = pypi_simple.PyPISimple(url, session=session)
            return client.get_project_page(project, timeout).packages
    except (pypi_simple.NoSuchProjectError, FileNotFoundError):
        return []
    except requests.HTTPError as error:
        # Some extra indexes, such as PyTorch's, answer "forbidden" for what they lack.
        ignored = settings.ignored_codes.get(url, [403] if url in settings.extra else [])
        if error.response is not None and error.response.status_code in ignored:
            return []
        raise


def _describe(file: pypi_simple.DistributionPackage, index: str) -> Wheel:
    return Wheel(
        Path(file.filename).name,
        _with_login(file.url, index),
        file.digests.get("sha256"),
        file.upload_time.date().isoformat() if file.upload_time else None,
        file.is_yanked,
    )


def _with_login(link: str, index: str) -> str:
    """An index's credentials also open its files, but go to no other host."""
    file, home = urlsplit(link), urlsplit(index)
    same = (file.scheme, file.hostname, file.port) == (home.scheme, home.hostname, home.port)
    return file._replace(netloc=home.netloc).geturl() if same else link


def _failure(what: str, error: Exception, url: str) -> WorkError:
    remedy = "Check the network and the index settings of pip or uv, then try again."
    if isinstance(error, requests.HTTPError) and error.response is not None:
        cause = f"it answered {error.response.status_code} {error.response.reason}"
        if error.response.status_code in (401, 403):
            remedy = "Check the credentials for it."
    elif isinstance(error, requests.Timeout):
        cause = "it did not answer in time"
    elif isinstance(error, requests.exceptions.SSLError):
        cause = "its certificate is not trusted"
        remedy = "Add the one that signs it to the system, or name its file in PIP_CERT."
    elif isinstance(error, requests.exceptions.ProxyError):
        cause = "the proxy could not be used"
    elif isinstance(error, requests.ConnectionError | requests.exceptions.ChunkedEncodingError):
        cause = "the connection failed"
    else:
        cause = f"its answer is not that of a package index ({type(error).__name__})"
    return WorkError(redact(f"{what}: {cause}. {remedy}", url))
