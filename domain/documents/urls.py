"""Strips credentials from a URL, so that it and the document name taken from it can be shown to anyone."""

import re
from urllib.parse import unquote

# A secret may also follow the path as `;jsessionid=…`, after a mistyped `&`, or in a nested URL's escaped
# query.
_PARAMETERS = re.compile(r"(?:[?#;&]|%3F|%23|%3B|%26)[\w.-]+(?:=|%3D).*", re.IGNORECASE | re.DOTALL)
_HOST_AND_PORT = re.compile(r"(?:\[[^\]@]*\]|[^:@]*)(?::\d*)?")


def without_credentials(url: str) -> str:
    """Return the URL without its user name, password, query, fragment and path parameters.

    Return "" if the URL is so malformed that its host cannot be told apart from a password.
    """
    scheme, rest = url.split("://", 1) if re.match(r"[\w+.-]+://", url) else ("", url)
    address = re.split("[?#]", rest)[0]
    if not _HOST_AND_PORT.fullmatch(address.partition("/")[0]):
        # A password may hold any character, so a later `@` may be its end as well as part of a query.
        if "@" in rest[len(address) :] or "@" not in address:
            return ""
        address = address.rpartition("@")[2]
    return f"{scheme}://" * bool(scheme) + without_parameters(address)


def without_parameters(name: str) -> str:
    """Cut a path or a file name at its first `key=value` parameter."""
    return _PARAMETERS.sub("", name)


def name_from_url(url: str) -> str:
    """Return the last part of the URL's path, or else its host."""
    host, _, path = without_credentials(url).split("://", 1)[-1].partition("/")
    return unquote(path.rstrip("/").rpartition("/")[2]) or host or "URL"


def origin_of(url: str) -> str:
    """Return the URL's scheme and host, without credentials."""
    return "/".join(without_credentials(url).split("/")[:3])
