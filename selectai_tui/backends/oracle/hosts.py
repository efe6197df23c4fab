"""Host names, looked up on a thread.

The driver calls `socket.getaddrinfo` on the event loop at every login, and cannot be given an IP address
instead, since it checks the server's certificate against the name. So its call is answered from here.
"""

from __future__ import annotations

import asyncio
import socket
import sys
from contextvars import ContextVar
from typing import Any

import oracledb

from selectai_tui.backends.oracle.params import each
from selectai_tui.core.errors import ConnectFailed
from selectai_tui.core.threads import in_daemon_thread

Answers = dict[tuple[str, int], list[Any]]

# Set only in our own tasks: a program's other uses of the driver look names up as usual.
known_hosts: ContextVar[Answers] = ContextVar("known_hosts")


class _DriverSockets:
    def __getattr__(self, name: str) -> Any:
        return getattr(socket, name)

    def getaddrinfo(self, host: str, port: int, *args: Any, **options: Any) -> list[Any]:
        answer = known_hosts.get({}).get((host, port))
        return socket.getaddrinfo(host, port, *args, **options) if answer is None else answer


vars(sys.modules["oracledb.base_impl"])["socket"] = _DriverSockets()


async def look_up_hosts(params: oracledb.ConnectParams) -> Answers:
    """The addresses of every host, or of its proxy. One host that resolves is enough."""
    hosts = zip(each(params.host), each(params.port), strict=True)
    proxies = zip(each(params.https_proxy), each(params.https_proxy_port), strict=True)
    places = [proxy if proxy[0] else host for host, proxy in zip(hosts, proxies, strict=True)]
    results = await asyncio.gather(*(in_daemon_thread(_look_up, *place) for place in places))
    if not any(answer for answer, _ in results):
        raise ConnectFailed(
            f"The host {places[0][0]} was not found.",
            "Check its spelling, and your network or VPN.",
            results[0][1],
        )
    return {place: answer for place, (answer, _) in zip(places, results, strict=True)}


def _look_up(host: str, port: int) -> tuple[list[Any], str]:
    try:
        return socket.getaddrinfo(host, port, proto=socket.IPPROTO_TCP, type=socket.SOCK_STREAM), ""
    except (OSError, UnicodeError) as error:
        return [], str(error)
