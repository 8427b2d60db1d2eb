"""Fetches a URL that a user named, without letting it reach into the network that the server stands in."""

from __future__ import annotations

import asyncio
import ipaddress
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from email.message import Message
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from domain.documents.jobs import size_fault
from domain.documents.urls import without_parameters
from domain.errors import BadInput, RetryableInput

if TYPE_CHECKING:
    import httpx

MOST_REDIRECTS = 5
LONGEST_URL = 2000

_CONNECT_SECONDS = 10
_LONGEST_RETRY_AFTER = 300
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_BY_HAND = "Download it in a browser, and upload the file."


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


def check_url(url: str) -> None:
    """Raises for all but a plain http or https URL."""
    try:
        parts = urlsplit(url)
        sound = parts.hostname and parts.port != 0 and len(url) <= LONGEST_URL and url.isprintable()
    except ValueError:
        sound = False
    if not sound or parts.scheme not in ("http", "https"):
        raise BadInput("is not an http or https URL", "Give the whole address, starting with https://.")
    if "@" in parts.netloc:
        raise BadInput("has a user name or password in its URL, which would be stored", _BY_HAND)


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):  # These forms carry an IPv4 address, and reach it.
        ip = ip.ipv4_mapped or ip.sixtofour or (ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip)
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or getattr(ip, "is_site_local", False))


@dataclass(frozen=True)
class Download:
    """`url` is where the redirects ended. `filename` and `charset` come from that server's headers."""

    url: str
    filename: str | None
    charset: str | None
    content: AsyncIterator[bytes]


@dataclass(frozen=True)
class Fetcher:
    seconds: float = 300
    allow_private: bool = False
    resolver: Callable[[str], Awaitable[Sequence[str]]] = resolve
    transport: httpx.AsyncBaseTransport | None = None

    @asynccontextmanager
    async def open(self, url: str, limit: int) -> AsyncIterator[Download]:
        """Raises `Setback` for trouble that may pass, and `BadInput` for the rest, also while it is read."""
        import httpx

        # No proxy from the environment, since it would do the resolving; and no connection is kept, since
        # they are pooled by address, and one host's certificate must not vouch for another.
        client = httpx.AsyncClient(
            transport=self.transport,
            trust_env=False,
            timeout=httpx.Timeout(self.seconds, connect=_CONNECT_SECONDS),
            limits=httpx.Limits(max_keepalive_connections=0),
            headers={"User-Agent": "Leadline", "Accept-Encoding": "identity"},
        )
        try:
            async with asyncio.timeout(self.seconds), client:
                url, response = await self._follow(client, url)
                async with aclosing(response):
                    _check_answer(response, limit)
                    yield Download(
                        url, _offered_name(response), response.charset_encoding, _bounded(response, limit)
                    )
        except (TimeoutError, httpx.ReadTimeout) as error:
            raise BadInput(f"did not arrive within {self.seconds:g} seconds", _BY_HAND) from error
        # These errors quote the URL or the server's answer, and either may hold a key.
        except (httpx.InvalidURL, UnicodeError):
            raise BadInput("is not an http or https URL", "Check the address.") from None
        except httpx.ProtocolError:
            raise RetryableInput(
                "could not be fetched: the answer was cut off or malformed", _BY_HAND
            ) from None
        except httpx.HTTPError as error:
            raise RetryableInput(
                f"could not be fetched ({error or type(error).__name__})", _BY_HAND
            ) from error

    async def _follow(self, client: httpx.AsyncClient, url: str) -> tuple[str, httpx.Response]:
        import httpx

        check_url(url)
        for _ in range(MOST_REDIRECTS + 1):
            response = await self._get(client, httpx.URL(url))
            if not response.has_redirect_location:
                return url, response
            await response.aclose()
            url = str(httpx.URL(url).join(response.headers["Location"]))
            try:
                check_url(url)
            except BadInput as fault:
                raise BadInput(f"redirects to an address that {fault.cause}", _BY_HAND) from fault
        raise BadInput(f"redirects more than {MOST_REDIRECTS} times", _BY_HAND)

    async def _get(self, client: httpx.AsyncClient, url: httpx.URL) -> httpx.Response:
        """Connects to the very address that was checked, so that a second look-up cannot change it."""
        import httpx

        host = url.raw_host.decode("ascii")
        *earlier, last = await self._addresses(host)

        async def send(address: str) -> httpx.Response:
            client.cookies.clear()  # They would be kept by address, and so pass between hosts.
            headers, extensions = {"Host": url.netloc.decode("ascii")}, {"sni_hostname": host}
            request = client.build_request(
                "GET", url.copy_with(host=address), headers=headers, extensions=extensions
            )
            return await client.send(request, stream=True)

        for address in earlier:
            try:
                return await send(address)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return await send(last)

    async def _addresses(self, host: str) -> Sequence[str]:
        try:
            addresses = await self.resolver(host)
        except OSError as error:
            raise RetryableInput(
                f"could not be fetched: the host {host} was not found", "Check the address."
            ) from error
        if not self.allow_private and not all(map(is_public, addresses)):
            raise BadInput(
                f"was not fetched: {host} is a private, loopback or link-local address",
                "Upload the file, or have an administrator set LEADLINE_ALLOW_PRIVATE_URLS.",
            )
        return addresses


def _check_answer(response: httpx.Response, limit: int) -> None:
    status, length = response.status_code, response.headers.get("Content-Length", "")
    cause = f"could not be fetched: the server answered {status}"
    if status == 429 or status >= 500:
        wait = response.headers.get("Retry-After", "")
        raise RetryableInput(
            cause, "Try again later.", min(float(wait), _LONGEST_RETRY_AFTER) if wait.isdecimal() else 0
        )
    if status != 200:
        raise BadInput(cause, f"Check the address. If it needs a sign-in: {_BY_HAND.lower()}")
    if length.isdecimal() and (fault := size_fault(int(length), limit)):
        raise fault


async def _bounded(response: httpx.Response, limit: int) -> AsyncIterator[bytes]:
    size = 0
    async for piece in response.aiter_bytes():
        size += len(piece)
        if size > limit:
            break
        yield piece
    if fault := size_fault(size, limit):
        raise fault


def _offered_name(response: httpx.Response) -> str | None:
    header = Message()
    header["Content-Disposition"] = response.headers.get("Content-Disposition", "")
    return without_parameters(header.get_filename("")) or None
