"""Opens an S3 store. The URL's options come first, then the `AWS_*` variables, then our defaults."""

import os
from datetime import timedelta
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote, urlsplit

from obstore.store import S3Store

from domain.errors import Unavailable

if TYPE_CHECKING:
    from obstore.store import S3Credential, S3CredentialProvider

# `timeout` covers a whole download, so it is silence that is limited.
_DEFAULTS = {"timeout": "1h", "read_timeout": "60s"}
# In the library's order of precedence.
_ENDPOINTS = ("endpoint_url_s3", "endpoint_url", "endpoint")
# Unless one of these is complete, the library goes looking for a cloud's metadata service.
_CREDENTIALS = (
    {"access_key_id"},
    {"web_identity_token_file", "role_arn"},
    {"container_credentials_relative_uri"},
    {"container_credentials_full_uri", "container_authorization_token_file"},
)


def open_store(url: str) -> S3Store:
    """Open `s3://key:secret@bucket/prefix?endpoint=…&region=…`. Nothing is contacted yet."""
    parts = urlsplit(url)
    options = {name.lower().removeprefix("aws_"): value for name, value in parse_qsl(parts.query)}
    variables = {
        name.lower().removeprefix("aws_"): value
        for name, value in os.environ.items()
        if name.startswith("AWS_") and value
    }
    is_on_instance = options.pop("credentials", None) == "instance"
    given = options.keys() | variables.keys()
    if not (parts.username or is_on_instance or any(names <= given for names in _CREDENTIALS)):
        raise Unavailable(
            "LEADLINE_BLOB_URL has no credentials. Give them as s3://key:secret@bucket or in AWS's "
            "variables, or add ?credentials=instance to use the machine's own role."
        )
    defaults = dict(_DEFAULTS)
    if endpoint := _endpoint(options) or _endpoint(variables):
        # Under the name that ranks highest, or a variable would send the files to another server.
        options = {name: value for name, value in options.items() if name not in _ENDPOINTS}
        options["aws_endpoint_url_s3"] = endpoint
        if endpoint.lower().startswith("http://"):
            _require_http_allowed((variables | options).get("allow_http", "true"))
            defaults["allow_http"] = "true"
    keys = (
        _fixed_keys(unquote(parts.username), unquote(parts.password or ""), options)
        if parts.username
        else None
    )
    return S3Store(
        parts.hostname,
        prefix=parts.path.strip("/") or None,
        # Not as `client_options`, which discards every variable for the client: proxy, timeouts and the rest.
        config={name: value for name, value in defaults.items() if name not in given} | options,  # type: ignore[arg-type]
        credential_provider=keys,
        # The work table does the waiting.
        retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=20)},
    )


def _endpoint(settings: dict[str, str]) -> str | None:
    return next((settings[name] for name in _ENDPOINTS if name in settings), None)


def _require_http_allowed(allow_http: str) -> None:
    """Name the cause of a refusal that the library reports only as "builder error"."""
    if allow_http.lower() in ("false", "0", "off", "no", "n"):
        raise Unavailable(
            "The file store's endpoint is http://, which AWS_ALLOW_HTTP or ?allow_http forbids. "
            "Use https://, or set it to true."
        )


def _fixed_keys(key: str, secret: str, options: dict[str, str]) -> "S3CredentialProvider":
    """Provide the URL's keys alone. As plain options, they would be sent with `AWS_SESSION_TOKEN`."""
    token = options.get("session_token") or options.get("token")
    keys: S3Credential = {
        "access_key_id": key,
        "secret_access_key": secret,
        "token": token,
        "expires_at": None,
    }
    return lambda: keys
