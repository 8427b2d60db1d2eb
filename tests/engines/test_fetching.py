"""No test here opens a socket: the resolver and the transport are both fakes."""

import asyncio

import httpx
import pytest

from domain.errors import BadInput, RetryableInput
from engines.fetching import Fetcher

PUBLIC = "93.184.215.14"
PRIVATE = [
    *("127.0.0.1", "10.1.2.3", "192.168.0.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
    *("::1", "fe80::1", "fc00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "::a00:1"),
]


async def fetch(respond, url="https://patents.example/a.pdf", hosts=None, limit=100, **options):
    async def resolver(host):
        return (hosts or {}).get(host, [PUBLIC])

    fetcher = Fetcher(resolver=resolver, transport=httpx.MockTransport(respond), **options)
    async with fetcher.open(url, limit) as download:
        return b"".join([piece async for piece in download.content]), download


def fail_if_contacted(request):
    raise AssertionError(f"{request.url} was contacted")


def redirect(to):
    return httpx.Response(302, headers={"Location": to})


async def test_it_connects_to_the_address_that_it_checked_under_the_hosts_name():
    def respond(request):
        sent = (request.url.host, request.headers["Host"], request.extensions["sni_hostname"])
        assert sent == (PUBLIC, "patents.example", "patents.example")
        if request.url.path == "/a.pdf":
            return redirect("../b.pdf")
        return httpx.Response(
            200, content=b"text", headers={"Content-Disposition": "attachment; filename*=utf-8''n%C3%A9.pdf"}
        )

    content, download = await fetch(respond)
    assert (content, download.url, download.filename) == (b"text", "https://patents.example/b.pdf", "né.pdf")


@pytest.mark.parametrize("address", PRIVATE)
async def test_a_private_address_is_refused_at_once_and_after_a_redirect(address):
    def respond(request):
        return (
            redirect("http://inside.example/") if request.url.host == PUBLIC else fail_if_contacted(request)
        )

    with pytest.raises(BadInput, match="private, loopback or link-local"):
        await fetch(fail_if_contacted, hosts={"patents.example": [PUBLIC, address]})
    with pytest.raises(BadInput, match=r"inside\.example is a private"):
        await fetch(respond, hosts={"inside.example": [address]})


@pytest.mark.parametrize(
    "url", ["file:///etc/hosts", "ftp://a.example/", "http://", "http://a:b@a.example/", "http://[", "a.pdf"]
)
async def test_only_plain_http_urls_are_followed(url):
    with pytest.raises(BadInput, match="URL"):
        await fetch(fail_if_contacted, url)


async def endless():
    while True:
        await asyncio.sleep(0.01)
        yield b"x"


@pytest.mark.parametrize(
    ("respond", "options", "words"),
    [
        (lambda _: redirect("/again"), {}, "redirects more than 5 times"),
        (lambda _: redirect("file:///etc/hosts"), {}, "not an http"),
        (lambda _: httpx.Response(404), {}, "answered 404"),
        (lambda _: httpx.Response(200), {}, "is empty"),
        (lambda _: httpx.Response(200, content=b"x" * 101), {}, "too large"),
        (lambda _: httpx.Response(200, content=endless()), {"limit": 5}, "too large"),
        (lambda _: httpx.Response(200, content=endless()), {"seconds": 0.1}, "within 0.1 seconds"),
    ],
)
async def test_a_permanent_failure_is_not_retried(respond, options, words):
    with pytest.raises(BadInput, match=words) as raised:
        await fetch(respond, **options)
    assert not isinstance(raised.value, RetryableInput)


@pytest.mark.parametrize(
    ("status", "after", "seconds"), [(429, "7", 7), (503, "soon", 0), (500, "99999", 300)]
)
async def test_a_busy_server_is_a_setback(status, after, seconds):
    with pytest.raises(RetryableInput) as raised:
        await fetch(lambda _: httpx.Response(status, headers={"Retry-After": after}))
    assert raised.value.seconds == seconds
