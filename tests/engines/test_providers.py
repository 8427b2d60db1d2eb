"""The requests sent to each provider, and the handling of its responses.

The providers are mocks on loopback.
"""

import json
import socket
import subprocess
import sys
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.provider import STRUCTURE

pytestmark = pytest.mark.slow

REPLY = json.dumps(STRUCTURE)
CLAUDE, GEMINI, GPT = "anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-flash", "openai/gpt-4o"
BEDROCK, OLLAMA = "bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0", "ollama_chat/qwen2.5vl"


def openai(finish="stop", tokens=900):
    choice = {"index": 0, "message": {"role": "assistant", "content": REPLY}, "finish_reason": finish}
    usage = (
        {"prompt_tokens": tokens, "completion_tokens": 90, "total_tokens": tokens + 90} if tokens else None
    )
    return 200, {"id": "a", "created": 1, "model": "m", "choices": [choice], "usage": usage}


def anthropic(finish="end_turn"):
    content, usage = [{"type": "text", "text": REPLY}], {"input_tokens": 900, "output_tokens": 90}
    head = {"id": "a", "type": "message", "role": "assistant", "model": "m"}
    return 200, head | {"content": content, "stop_reason": finish, "usage": usage}


def gemini(finish="STOP"):
    candidate = {"content": {"role": "model", "parts": [{"text": REPLY}]}, "finishReason": finish}
    usage = {"promptTokenCount": 900, "candidatesTokenCount": 90, "totalTokenCount": 990}
    return 200, {"candidates": [candidate], "usageMetadata": usage}


def bedrock():
    output = {"message": {"role": "assistant", "content": [{"text": REPLY}]}}
    usage = {"inputTokens": 900, "outputTokens": 90, "totalTokens": 990}
    return 200, {"output": output, "stopReason": "end_turn", "usage": usage}


def ollama(finish="stop", tokens=900):
    reply = {"message": {"role": "assistant", "content": REPLY}, "response": REPLY}
    return 200, reply | {"done": True, "done_reason": finish, "prompt_eval_count": tokens, "eval_count": 90}


def vectors():
    data = [{"object": "embedding", "index": 0, "embedding": [3.0, 4.0]}]
    usage = {"prompt_tokens": 2, "total_tokens": 2}
    return 200, {"object": "list", "model": "m", "data": data, "usage": usage, "embeddings": [[3.0, 4.0]]}


def error(message, status=400):
    return status, {"type": "error", "error": {"type": "invalid_request_error", "message": message}}


ANSWERS = {
    "openai": (GPT, openai()),
    "openai, reasoning": ("openai/o3", openai()),
    "anthropic": (CLAUDE, anthropic()),
    "anthropic, no sampling": ("anthropic/claude-opus-4-7", anthropic()),
    "gemini": (GEMINI, gemini()),
    "bedrock": (BEDROCK, bedrock()),
    "azure": ("azure/our-deployment", openai()),
    "vllm": ("hosted_vllm/meta-llama/Llama-3.2-11B-Vision", openai()),
    "ollama": (OLLAMA, ollama()),
    "ollama, generate": ("ollama/minicpm-v", ollama()),
    "no usage": ("openai/llama-3-vision", openai(tokens=0)),
    "renamed": ("openai/ours", error("Unsupported value: 'temperature' does not support 0."), openai()),
}
EMBEDDERS = {
    "openai vectors": ("openai/bge-small", vectors()),
    "vllm vectors": ("hosted_vllm/bge-small", vectors()),
    "ollama vectors": ("ollama/nomic-embed-text", vectors()),
}
UNFINISHED = {
    "openai, cut off": (GPT, openai("length"), "limit on length"),
    "anthropic, cut off": (CLAUDE, anthropic("max_tokens"), "limit on length"),
    "gemini, cut off": (GEMINI, gemini("MAX_TOKENS"), "limit on length"),
    "ollama, cut off": (OLLAMA, ollama("length"), "limit on length"),
    "ollama, full": (OLLAMA, ollama(tokens=16_384), "filled its context of 16,384 tokens"),
    "openai, filtered": (GPT, openai("content_filter"), "content filter"),
    "anthropic, refusal": (CLAUDE, anthropic("refusal"), "content filter"),
}
ACCOUNT_FAULTS = {
    "credit": (CLAUDE, error("Your credit balance is too low to access the Anthropic API."), "no credit"),
    "usage limit": (CLAUDE, error("You have reached your specified API usage limits."), "no credit"),
    "disabled": (CLAUDE, error("This organization has been disabled."), "closed to this account"),
    "hard limit": (GPT, error("Billing hard limit has been reached"), "no credit"),
    "quota": (GPT, error("You exceeded your current quota: insufficient_quota", 429), "no credit"),
    "gemini key": (GEMINI, error("API key not valid. Please pass a valid API key."), "refused the key"),
    "expired key": (GEMINI, error("API key expired. Please renew the API key."), "refused the key"),
    "location": (GEMINI, error("User location is not supported for the API use."), "closed to this account"),
    "xai key": ("xai/grok-4", error("Incorrect API key provided: sk***secret-key."), "refused the key"),
    "model id": (BEDROCK, (400, {"message": "The provided model identifier is invalid."}), "cannot be used"),
    "no vision": (GPT, error("image_url is only supported by certain models."), "cannot be used"),
}
REJECTED_REQUESTS = {"bad picture": (CLAUDE, error("Could not process image"))}
# These come last, since a module that has been hidden stays hidden.
MISSING_PACKAGES = {
    "no vertex": ("vertex_ai/gemini-2.5-flash", "google.auth"),
    "no bedrock": (BEDROCK, "boto3"),
}
SCRIPTS = (
    ANSWERS | EMBEDDERS | REJECTED_REQUESTS | {k: v[:2] for k, v in (UNFINISHED | ACCOUNT_FAULTS).items()}
)


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    """Make every call, and return each outcome by label, with the request bodies under `sent`."""
    labels, sent, fetched = [*SCRIPTS, *MISSING_PACKAGES], defaultdict(list), []

    class Provider(BaseHTTPRequestHandler):
        def do_POST(self):
            label = labels[int(self.path.split("/")[1])]
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            status, reply = 200, {}
            if not self.path.endswith("/api/show"):
                sent[label].append(body)
                _, *script = SCRIPTS[label]
                status, reply = script[min(len(sent[label]), len(script)) - 1]
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def do_GET(self):
            fetched.append(self.path)
            self.send_error(404)

        def log_message(self, *_):
            pass

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server,
        socket.create_server(("127.0.0.1", 0)) as other,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        asked = {"port": server.server_port, "other_port": other.getsockname()[1], "calls": {}}
        for at, label in enumerate(labels):
            name, detail, *_ = (SCRIPTS | MISSING_PACKAGES)[label]
            asked["calls"][label] = {
                "name": name,
                "url": f"http://127.0.0.1:{server.server_port}/{at}",
                "embeds": label in EMBEDDERS,
                "without": detail if label in MISSING_PACKAGES else None,
            }
        # No proxy or cloud credential of the developer's is passed on.
        environment = {"HOME": str(tmp_path_factory.mktemp("home")), "AWS_REGION": "us-east-1"}
        environment |= {"AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b"}
        # Tokenizers are downloaded by native code, which the guard would not see.
        environment["HF_ENDPOINT"] = f"http://127.0.0.1:{server.server_port}"
        result = subprocess.run(
            [sys.executable, "-m", "tests.support.guarded"],
            input=json.dumps(asked),
            env=environment,
            cwd=Path(__file__).parents[2],
            capture_output=True,
            text=True,
        )
        server.shutdown()
    assert (result.returncode, fetched) == (0, []), result.stderr
    return {label: each | {"sent": sent[label]} for label, each in json.loads(result.stdout).items()}


def test_only_the_named_provider_is_contacted(calls):
    assert {label: each["refused"] for label, each in calls.items() if each["refused"]}.keys() == {"guard"}
    assert [label for label in SCRIPTS if not calls[label]["sent"]] == []


def test_each_provider_is_understood(calls):
    assert {label: (calls[label].get("text"), calls[label].get("fault")) for label in ANSWERS} == (
        dict.fromkeys(ANSWERS, (REPLY, None))
    )
    assert calls["no usage"]["tokens"] > 0


def test_temperature_goes_only_to_models_that_take_it(calls):
    def temperatures(label):
        return [body.get("temperature") for body in calls[label]["sent"]]

    assert temperatures("openai") == temperatures("anthropic") == [0]
    assert temperatures("openai, reasoning") == temperatures("anthropic, no sampling") == [None]
    assert temperatures("renamed") == [0, None]


@pytest.mark.parametrize("label", EMBEDDERS)
def test_a_request_for_vectors_has_no_null(calls, label):
    (body,) = calls[label]["sent"]
    assert (calls[label]["dimensions"], None in body.values()) == (2, False)


@pytest.mark.parametrize("label", ["ollama", "ollama, generate"])
def test_ollama_is_given_a_context_length(calls, label):
    assert calls[label]["sent"][0]["options"]["num_ctx"] == 16_384


@pytest.mark.parametrize("label", UNFINISHED)
def test_an_unfinished_reply_says_why(calls, label):
    assert UNFINISHED[label][2] in (calls[label]["fault"] or "")


@pytest.mark.parametrize("label", ACCOUNT_FAULTS)
def test_a_fault_of_the_account_is_named_as_one(calls, label):
    assert calls[label]["trouble"] == "Misconfigured"
    assert ACCOUNT_FAULTS[label][2] in calls[label]["cause"]
    assert "secret-key" not in calls[label]["cause"]


def test_a_bad_request_is_reported_as_rejected(calls):
    assert calls["bad picture"]["trouble"] == "Rejected"


@pytest.mark.parametrize("extra", ["vertex", "bedrock"])
def test_a_missing_package_names_its_extra(calls, extra):
    call = calls[f"no {extra}"]
    assert (call["trouble"], f"the extra `{extra}`" in call["cause"]) == ("Misconfigured", True)
