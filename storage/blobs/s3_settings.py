"""Opens an S3 store. The URL's options override the `AWS_*` variables, which override our defaults."""

import os
from datetime import timedelta
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote, urlsplit

from obstore.store import S3Store

from domain.errors import Unavailable

if TYPE_CHECKING:
    from obstore.store import S3Credential, S3CredentialProvider

# `timeout` covers a whole download, so it is long. `read_timeout` is what catches a stalled connection.
_DEFAULTS = {"timeout": "1h", "read_timeout": "60s"}
# The names for the endpoint option, in obstore's order of precedence.
_ENDPOINT_OPTIONS = ("endpoint_url_s3", "endpoint_url", "endpoint")
# Unless one of these sets of options is complete, obstore asks a cloud's metadata service for credentials.
_CREDENTIAL_OPTIONS = (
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
    if not (parts.username or is_on_instance or any(names <= given for names in _CREDENTIAL_OPTIONS)):
        raise Unavailable(
            "LEADLINE_BLOB_URL has no credentials. Give them as s3://key:secret@bucket or in AWS's "
            "variables, or add ?credentials=instance to use the machine's own role."
        )
    defaults = dict(_DEFAULTS)
    if endpoint := _endpoint(options) or _endpoint(variables):
        # Use the name with the highest precedence, or a variable could send the files to another server.
        options = {name: value for name, value in options.items() if name not in _ENDPOINT_OPTIONS}
        options["aws_endpoint_url_s3"] = endpoint
        if endpoint.lower().startswith("http://"):
            _require_http_allowed((variables | options).get("allow_http", "true"))
            defaults["allow_http"] = "true"
    keys = (
        _static_credentials(unquote(parts.username), unquote(parts.password or ""), options)
        if parts.username
        else None
    )
    return S3Store(
        parts.hostname,
        prefix=parts.path.strip("/") or None,
        # Passing `client_options` instead would make obstore ignore the variables for proxies and timeouts.
        config={name: value for name, value in defaults.items() if name not in given} | options,  # type: ignore[arg-type]
        credential_provider=keys,
        # Retry only briefly: the work queue retries with back-off.
        retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=20)},
    )


def _endpoint(settings: dict[str, str]) -> str | None:
    return next((settings[name] for name in _ENDPOINT_OPTIONS if name in settings), None)


def _require_http_allowed(allow_http: str) -> None:
    """Raise `Unavailable` if plain HTTP is forbidden. obstore would report only "builder error"."""
    if allow_http.lower() in ("false", "0", "off", "no", "n"):
        raise Unavailable(
            "The file store's endpoint is http://, which AWS_ALLOW_HTTP or ?allow_http forbids. "
            "Use https://, or set it to true."
        )


def _static_credentials(key: str, secret: str, options: dict[str, str]) -> "S3CredentialProvider":
    """Return a credential provider that gives only the access key and secret from the URL.

    If they were passed as plain options, obstore would add the environment's `AWS_SESSION_TOKEN` to them.
    """
    token = options.get("session_token") or options.get("token")
    keys: S3Credential = {
        "access_key_id": key,
        "secret_access_key": secret,
        "token": token,
        "expires_at": None,
    }
    return lambda: keys
