"""The HTTP client for model servers and for downloads."""

from __future__ import annotations

import ssl
from ipaddress import ip_address
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from selectai_tui.core.errors import SelectAIError
from selectai_tui.core.threads import in_daemon_thread

if TYPE_CHECKING:
    import httpx

CONNECT_SECONDS = 10
SILENCE_SECONDS = 300


async def open_client(url: str) -> httpx.AsyncClient:
    """In a thread, since the imports and the certificates take a tenth of a second or more."""
    return await in_daemon_thread(_client, url)


def _client(url: str) -> httpx.AsyncClient:
    import anyio
    import httpx

    anyio.run(anyio.sleep, 0)  # Else the first request imports its asyncio backend on the loop.
    direct = is_loopback(url)
    # Loading the system's certificates is slow, and plain HTTP on this machine has no use for them.
    plain = direct and url.startswith("http:")
    try:
        return httpx.AsyncClient(
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if plain else _certificates(),
            trust_env=not direct,
            timeout=httpx.Timeout(SILENCE_SECONDS, connect=CONNECT_SECONDS),
        )
    except (ImportError, ValueError, httpx.InvalidURL):  # Their messages may quote a proxy's password.
        raise SelectAIError(
            "The proxy in the environment cannot be used.",
            "Set HTTPS_PROXY and ALL_PROXY to an http:// address, or unset them.",
        ) from None


def _certificates() -> ssl.SSLContext:
    import certifi

    context = ssl.create_default_context()  # The system's, or those of SSL_CERT_FILE and SSL_CERT_DIR.
    context.load_verify_locations(certifi.where())  # Python from python.org has none on macOS.
    return context


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
