"""Asking a package index what it has. Slow to import, so only paths that go online do."""

import contextlib
import queue
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pypi_simple
import requests
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from harness.errors import WorkError
from harness.releases.release import Release, Wheel, wheel_pythons
from harness.releases.settings import IndexSettings, local_path, redact

PATIENCE = 30.0  # seconds, where the work cannot go on without the index


def configured_wheels(
    project: str, settings: IndexSettings, timeout: float = PATIENCE
) -> list[Wheel]:
    """A project's wheels on all of the user's indexes."""
    if settings.no_index:
        raise WorkError("The package index is turned off (no-index) in pip's or uv's settings.")
    urls = (settings.default or pypi_simple.PYPI_SIMPLE_ENDPOINT, *settings.extra)
    return [wheel for url in urls for wheel in list_wheels(project, url, settings, timeout)]


def list_wheels(
    project: str, url: str, settings: IndexSettings, timeout: float = PATIENCE
) -> list[Wheel]:
    answers: queue.SimpleQueue[list[Wheel] | Exception] = queue.SimpleQueue()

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
    return answer


def list_versions(project: str, settings: IndexSettings) -> list[str]:
    """Every version on the default index, those without a wheel included."""
    page = _page(project, settings.default or pypi_simple.PYPI_SIMPLE_ENDPOINT, settings, PATIENCE)
    return [
        package.version
        for package in page.packages
        if package.version and package.package_type == "sdist"
    ]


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
            _session(wheel.url, settings) as session,
            session.get(wheel.url, stream=True, timeout=PATIENCE, verify=session.verify) as reply,
            target.open("wb") as file,
        ):
            reply.raise_for_status()
            file.writelines(reply.iter_content(1 << 20))
    except requests.RequestException as error:
        raise _failure(f"{wheel.filename} could not be downloaded", error, wheel.url) from None


def _page(
    project: str, url: str, settings: IndexSettings, timeout: float
) -> pypi_simple.ProjectPage:
    if folder := local_path(url):
        file = folder.resolve() / project / "index.html"
        return pypi_simple.ProjectPage.from_html(project, file.read_bytes(), file.as_uri())
    with _session(url, settings) as session:
        return pypi_simple.PyPISimple(url, session=session).get_project_page(project, timeout)


def _read_page(project: str, url: str, settings: IndexSettings, timeout: float) -> list[Wheel]:
    try:
        page = _page(project, url, settings, timeout)
    except (pypi_simple.NoSuchProjectError, FileNotFoundError):
        return []
    return [
        Wheel(
            Path(package.filename).name,
            _with_login(package.url, url),
            package.digests.get("sha256"),
            package.upload_time.date().isoformat() if package.upload_time else None,
            package.is_yanked,
        )
        for package in page.packages
        # Only an index on disk may point at files on disk.
        if package.filename.endswith(".whl") and (local_path(url) or not local_path(package.url))
    ]


def _with_login(link: str, index: str) -> str:
    """An index's credentials also open its files, but go to no other host."""
    file, home = urlsplit(link), urlsplit(index)
    same = (file.scheme, file.hostname, file.port) == (home.scheme, home.hostname, home.port)
    return file._replace(netloc=home.netloc).geturl() if same else link


@contextlib.contextmanager
def _session(url: str, settings: IndexSettings) -> Iterator[requests.Session]:
    with requests.Session() as session:
        trusted = urlsplit(url).netloc.rpartition("@")[2]
        insecure = {trusted, trusted.partition(":")[0]} & set(settings.insecure_hosts)
        session.verify = False if insecure else settings.certificate or True
        yield session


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
        remedy = "Set SSL_CERT_FILE to the certificates that sign it."
    elif isinstance(error, requests.ConnectionError | requests.exceptions.ChunkedEncodingError):
        cause = "the connection failed"
    else:
        cause = f"its answer is not that of a package index ({type(error).__name__})"
    return WorkError(redact(f"{what}: {cause}. {remedy}", url))
