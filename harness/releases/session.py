"""An HTTP session that reaches an index as pip would. Slow to import."""

import contextlib
import functools
import os
import ssl
import subprocess
from typing import Any
from urllib.parse import unquote, urlsplit

import certifi
import requests
import truststore
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from harness.releases.connection import Connection

_PASSING_FAILURES = (429, 500, 502, 503, 504, 520, 527)
_KEYRING_PATIENCE = 120.0  # seconds; some ask the user to sign in


class IndexSession(requests.Session):
    def __init__(self, url: str, connection: Connection) -> None:
        super().__init__()
        self._connection = connection
        address = urlsplit(url)
        host = address.netloc.rpartition("@")[2]
        self.verify = not {host, host.partition(":")[0]} & set(connection.insecure_hosts)
        self.cert = connection.client_certificate
        retry = Retry(
            connection.retries,
            connect=min(connection.retries, 1),  # without a network, say so at once
            other=0,
            status_forcelist=_PASSING_FAILURES,
            backoff_factor=0.25,
            raise_on_status=False,
        )
        self.mount("http://", HTTPAdapter(max_retries=retry))
        adapter = (
            _TrustingAdapter(connection, retry) if self.verify else self.get_adapter("http://")
        )
        self.mount("https://", adapter)

    def merge_environment_settings(self, url: Any, proxies: Any, *others: Any, **named: Any) -> Any:
        """What the user's settings say beats the variables, which requests would put first."""
        chosen = self._connection.proxies
        settings: Any = super().merge_environment_settings(url, proxies, *others, **named)
        if "no" in chosen and requests.utils.should_bypass_proxies(url, chosen["no"]):
            settings["proxies"] = {}
        else:
            settings["proxies"] |= {key: value for key, value in chosen.items() if key != "no"}
        return settings | {"verify": self.verify}

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        """A user name without a password is one whose password the keyring has."""
        reply = super().send(request, **options)
        address = urlsplit(str(request.url))
        is_refused = reply.status_code in (401, 403) and self._connection.uses_keyring
        if is_refused and address.username and not address.password:
            user, host = unquote(address.username), address.netloc.rpartition("@")[2]
            # An index's password may be stored for its address, or for its host.
            index = address._replace(netloc=host, path=address.path.rstrip("/").rpartition("/")[0])
            services = (f"{index.geturl()}/", index.geturl(), host)
            if password := next(filter(None, (_password(s, user) for s in services)), None):
                request.prepare_auth((user, password))
                return super().send(request, **options)
        return reply


class _TrustingAdapter(HTTPAdapter):
    """Trusts the system's certificates, Mozilla's, and those that the user names."""

    def __init__(self, connection: Connection, retry: Retry) -> None:
        self._context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        for file in (
            certifi.where(),
            os.environ.get("SSL_CERT_FILE"),
            *connection.certificate_files(),
        ):
            if file:
                with contextlib.suppress(OSError):  # then it vouches for nobody
                    self._context.load_verify_locations(file)
        super().__init__(max_retries=retry)

    def build_connection_pool_key_attributes(self, *given: Any, **named: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*given, **named)
        return host, {**pool, "ssl_context": self._context}


@functools.cache
def _password(service: str, user: str) -> str:
    try:
        done = subprocess.run(
            ["keyring", "get", service, user],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_KEYRING_PATIENCE,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.rstrip("\r\n") if done.returncode == 0 else ""
