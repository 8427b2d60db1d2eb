"""Which server is asked, and with what, for each mixture of the URL's options and AWS's variables."""

import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from domain.errors import Unavailable
from storage.blobs.s3 import S3Blobs


class Bucket(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        body = b"<ListBucketResult></ListBucketResult>"
        if self.path == "/role":
            keys = {"AccessKeyId": "pod", "SecretAccessKey": "secret", "Token": "token"}
            body = json.dumps(keys | {"Expiration": "2999-01-01T00:00:00Z"}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Bucket) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def bucket():
    with serving() as server:
        yield server


@pytest.fixture
def other():
    with serving() as server:
        yield server


@pytest.fixture
def check(tmp_path, monkeypatch, other):
    for name in list(os.environ):
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_METADATA_ENDPOINT", other.url)

    async def check(url, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"AWS_{name}", value)
        await S3Blobs(url, tmp_path).check()

    return check


@pytest.mark.parametrize("allowed", [{"ALLOW_HTTP": "true"}, {}])
@pytest.mark.parametrize("endpoint", ["ENDPOINT", "ENDPOINT_URL", "ENDPOINT_URL_S3"])
async def test_the_variables_alone_reach_a_plain_http_server(check, bucket, endpoint, allowed):
    await check(
        "s3://files", ACCESS_KEY_ID="key", SECRET_ACCESS_KEY="secret", **{endpoint: bucket.url}, **allowed
    )
    assert "Credential=key/" in bucket.requests[0].headers["Authorization"]


async def test_a_variable_can_forbid_plain_http_unless_the_url_allows_it(check, bucket):
    url = f"s3://key:secret@files?endpoint={bucket.url}"
    with pytest.raises(Unavailable, match="AWS_ALLOW_HTTP"):
        await check(url, ALLOW_HTTP="false")
    assert not bucket.requests
    await check(f"{url}&allow_http=true", ALLOW_HTTP="false")
    assert len(bucket.requests) == 1


async def test_the_variables_for_the_client_are_used(check, bucket, other):
    await check(f"s3://key:secret@files?endpoint={bucket.url}", PROXY_URL=other.url, USER_AGENT="firm")
    (request,) = other.requests
    assert request.path.startswith(bucket.url)
    assert request.headers["User-Agent"] == "firm"


async def test_another_accounts_variables_do_not_mix_with_the_url(check, bucket, other):
    await check(
        f"s3://key:secret@files?endpoint={bucket.url}&region=eu-west-1",
        ENDPOINT_URL_S3=other.url,
        REGION="us-west-2",
        ACCESS_KEY_ID="another",
        SECRET_ACCESS_KEY="another",
        SESSION_TOKEN="another",
    )
    assert not other.requests
    (request,) = bucket.requests
    assert "another" not in str(request.headers)
    assert "/eu-west-1/s3/" in request.headers["Authorization"]


async def test_a_session_token_goes_in_the_url_with_its_key(check, bucket):
    await check(f"s3://key:secret@files?endpoint={bucket.url}&session_token=brief")
    assert bucket.requests[0].headers["X-Amz-Security-Token"] == "brief"


async def test_a_pods_identity_counts_as_credentials(check, bucket, other, tmp_path):
    (tmp_path / "token").write_text("pod")
    await check(
        f"s3://files?endpoint={bucket.url}",
        CONTAINER_CREDENTIALS_FULL_URI=f"{other.url}/role",
        CONTAINER_AUTHORIZATION_TOKEN_FILE=str(tmp_path / "token"),
    )
    assert "Credential=pod/" in bucket.requests[0].headers["Authorization"]


async def test_half_a_web_identity_is_no_credentials(check, bucket, other, tmp_path):
    with pytest.raises(Unavailable, match="no credentials"):
        await check(f"s3://files?endpoint={bucket.url}", WEB_IDENTITY_TOKEN_FILE=str(tmp_path / "token"))
    assert not other.requests
