"""Downloads a URL that a user supplied, with protection against server-side request forgery (SSRF).

By default, neither the URL nor any redirect may lead to a private, loopback or link-local address.
"""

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

from domain.documents.jobs import file_size_error
from domain.documents.urls import without_parameters
from domain.errors import BadInput, RetryableInput

if TYPE_CHECKING:
    import httpx

MAX_REDIRECTS = 5
MAX_URL_CHARS = 2000

_CONNECT_TIMEOUT_SECONDS = 10
_MAX_RETRY_AFTER_SECONDS = 300
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_UPLOAD_ADVICE = "Download it in a browser, and upload the file."


async def resolve(host: str) -> list[str]:
    """Return the host's distinct IP addresses."""
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


def check_url(url: str) -> None:
    """Raise `BadInput` unless this is a well-formed http or https URL with no user name or password.

    A URL longer than `MAX_URL_CHARS` is refused too.
    """
    try:
        parts = urlsplit(url)
        is_valid = parts.hostname and parts.port != 0 and len(url) <= MAX_URL_CHARS and url.isprintable()
    except ValueError:
        is_valid = False
    if not is_valid or parts.scheme not in ("http", "https"):
        raise BadInput("is not an http or https URL", "Give the whole address, starting with https://.")
    if "@" in parts.netloc:
        raise BadInput("has a user name or password in its URL, which would be stored", _UPLOAD_ADVICE)


def is_public(address: str) -> bool:
    """Return whether an IP address is a unicast address on the public internet."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):  # These forms carry an IPv4 address, and reach it.
        ip = ip.ipv4_mapped or ip.sixtofour or (ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip)
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or getattr(ip, "is_site_local", False))


@dataclass(frozen=True)
class Download:
    """A response whose body has yet to be read."""

    url: str
    """The final URL, after any redirects. `filename` and `charset` come from the final response."""
    filename: str | None
    charset: str | None
    content: AsyncIterator[bytes]


@dataclass(frozen=True)
class Fetcher:
    """An HTTP client for URLs that users supply."""

    seconds: float = 300
    """The time limit for a whole download, redirects included."""
    allow_private: bool = False
    resolver: Callable[[str], Awaitable[Sequence[str]]] = resolve
    transport: httpx.AsyncBaseTransport | None = None

    @asynccontextmanager
    async def open(self, url: str, limit: int) -> AsyncIterator[Download]:
        """Request the URL, and yield a download whose content may be at most `limit` bytes.

        Raise `RetryableInput` for a failure that may be temporary, such as a busy server. Raise `BadInput`
        for any other, including a body that is too large or too slow. Either may also be raised while the
        content is being read.
        """
        import httpx

        # A proxy from the environment is ignored, since it would resolve the host itself. Connections are
        # not kept alive: they are pooled by address, and one host's certificate must not vouch for another.
        client = httpx.AsyncClient(
            transport=self.transport,
            trust_env=False,
            timeout=httpx.Timeout(self.seconds, connect=_CONNECT_TIMEOUT_SECONDS),
            limits=httpx.Limits(max_keepalive_connections=0),
            headers={"User-Agent": "Leadline", "Accept-Encoding": "identity"},
        )
        try:
            async with asyncio.timeout(self.seconds), client:
                url, response = await self._follow_redirects(client, url)
                async with aclosing(response):
                    _check_response(response, limit)
                    yield Download(
                        url,
                        _suggested_filename(response),
                        response.charset_encoding,
                        _read_limited(response, limit),
                    )
        except (TimeoutError, httpx.ReadTimeout) as error:
            raise BadInput(f"did not arrive within {self.seconds:g} seconds", _UPLOAD_ADVICE) from error
        # These errors quote the URL or the response, and either may hold a key.
        except (httpx.InvalidURL, UnicodeError):
            raise BadInput("is not an http or https URL", "Check the address.") from None
        except httpx.ProtocolError:
            raise RetryableInput(
                "could not be fetched: the answer was cut off or malformed", _UPLOAD_ADVICE
            ) from None
        except httpx.HTTPError as error:
            raise RetryableInput(
                f"could not be fetched ({error or type(error).__name__})", _UPLOAD_ADVICE
            ) from error

    async def _follow_redirects(self, client: httpx.AsyncClient, url: str) -> tuple[str, httpx.Response]:
        """Follow redirects, checking each URL. Return the final URL and its response."""
        import httpx

        check_url(url)
        for _ in range(MAX_REDIRECTS + 1):
            response = await self._get(client, httpx.URL(url))
            if not response.has_redirect_location:
                return url, response
            await response.aclose()
            url = str(httpx.URL(url).join(response.headers["Location"]))
            try:
                check_url(url)
            except BadInput as fault:
                raise BadInput(f"redirects to an address that {fault.cause}", _UPLOAD_ADVICE) from fault
        raise BadInput(f"redirects more than {MAX_REDIRECTS} times", _UPLOAD_ADVICE)

    async def _get(self, client: httpx.AsyncClient, url: httpx.URL) -> httpx.Response:
        """Send a GET request, trying each of the host's addresses until one accepts the connection.

        The request goes to the IP address that was checked, and not to the host name, so that a second DNS
        look-up cannot substitute a private address.
        """
        import httpx

        host = url.raw_host.decode("ascii")
        *earlier, last = await self._resolve_and_check(host)

        async def send(address: str) -> httpx.Response:
            client.cookies.clear()  # Cookies would be stored by address, and so leak between hosts.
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

    async def _resolve_and_check(self, host: str) -> Sequence[str]:
        """Return the host's IP addresses. Raise `RetryableInput` if the host is not found.

        Raise `BadInput` if any address is not public, unless `allow_private` is set.
        """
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


def _check_response(response: httpx.Response, limit: int) -> None:
    """Raise unless the status is 200 and the Content-Length, if given, is from 1 to `limit` bytes.

    Status 429 and server errors raise `RetryableInput`. Everything else raises `BadInput`.
    """
    status, length = response.status_code, response.headers.get("Content-Length", "")
    cause = f"could not be fetched: the server answered {status}"
    if status == 429 or status >= 500:
        wait = response.headers.get("Retry-After", "")
        raise RetryableInput(
            cause, "Try again later.", min(float(wait), _MAX_RETRY_AFTER_SECONDS) if wait.isdecimal() else 0
        )
    if status != 200:
        raise BadInput(cause, f"Check the address. If it needs a sign-in: {_UPLOAD_ADVICE.lower()}")
    if length.isdecimal() and (fault := file_size_error(int(length), limit)):
        raise fault


async def _read_limited(response: httpx.Response, limit: int) -> AsyncIterator[bytes]:
    """Yield the body in pieces. Raise if it exceeds `limit` bytes or is empty."""
    size = 0
    async for piece in response.aiter_bytes():
        size += len(piece)
        if size > limit:
            break
        yield piece
    if fault := file_size_error(size, limit):
        raise fault


def _suggested_filename(response: httpx.Response) -> str | None:
    """Return the file name from the Content-Disposition header, if there is one."""
    header = Message()
    header["Content-Disposition"] = response.headers.get("Content-Disposition", "")
    return without_parameters(header.get_filename("")) or None
