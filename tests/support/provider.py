"""A fake OpenAI-compatible server on loopback, which answers from a script."""

import asyncio
import json
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from api.http.server import listen, serving, url_of
from engines.llm import LanguageModel

KEY = "sk-the-secret-key"
STRUCTURE = {
    "kind": "schematic",
    "summary": "Nine lozenges inside a frame.",
    "parts": [{"numeral": None, "name": "spring"}],
    "connections": ["the lozenges overlap"],
    "words": [],
    "confidence": 0.9,
}
"""The default reply: a valid description of a figure."""
SILENCE = object()
"""The script entry that leaves a request unanswered until the client disconnects."""


class TruncatedReply(str):
    """A reply that was truncated at the model's limit on length."""


class Provider:
    """The fake server's script, and its record of the requests that it has received.

    Each entry of `script` answers one request; after the last, `usual` answers them all. An entry is a reply,
    a `TruncatedReply`, an HTTP status, a status with its message, `SILENCE`, or a function that returns one
    of those for the request.
    """

    def __init__(self, script):
        self.script, self.usual = list(script), STRUCTURE
        self.requests = []
        self.open = self.most_open = 0
        self.seconds = 0
        self.model = None
        self.embedded, self.dimensions = [], 16

    async def answer(self, request):
        """Answer a chat completion request with the script's next entry."""
        self.requests.append(await request.json())
        if request.headers["authorization"] != f"Bearer {KEY}":
            return _error_response(401, f"Incorrect API key provided: {request.headers['authorization']}")
        reply = self.script.pop(0) if self.script else self.usual
        if callable(reply):
            reply = reply(self.requests[-1])
        if reply is SILENCE:
            await request.receive()  # Until the client hangs up.
        self.open += 1
        self.most_open = max(self.most_open, self.open)
        await asyncio.sleep(self.seconds)
        self.open -= 1
        if reply is SILENCE or isinstance(reply, int):
            return _error_response(500 if reply is SILENCE else reply, "Not now.")
        if isinstance(reply, tuple):
            return _error_response(*reply)
        finish = "length" if isinstance(reply, TruncatedReply) else "stop"
        message = {"role": "assistant", "content": reply if isinstance(reply, str) else json.dumps(reply)}
        return JSONResponse(
            {
                "id": "reply",
                "object": "chat.completion",
                "created": 1,
                "model": "gpt-4o",
                "choices": [{"index": 0, "message": message, "finish_reason": finish}],
                "usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100},
            }
        )

    async def embed(self, request):
        """Answer an embedding request with histograms of word lengths, so texts with like words are close."""
        texts = (await request.json())["input"]
        self.embedded += texts
        rows = [
            [sum(len(word) % self.dimensions == at for word in text.split()) for at in range(self.dimensions)]
            for text in texts
        ]
        data = [{"object": "embedding", "index": at, "embedding": row} for at, row in enumerate(rows)]
        usage = {"prompt_tokens": 1, "total_tokens": 1}
        return JSONResponse({"object": "list", "model": "lengths", "data": data, "usage": usage})


def _error_response(status, message):
    return JSONResponse(
        {"error": {"message": message}}, status, {"Retry-After": "1"} if status == 429 else None
    )


@asynccontextmanager
async def scripted_model(*script):
    """Run the fake server for the duration of the block, and yield its `Provider`."""
    provider, listener = Provider(script), listen("127.0.0.1", 0)
    provider.model = LanguageModel("openai/gpt-4o", url_of(listener), KEY)
    routes = {"/chat/completions": provider.answer, "/embeddings": provider.embed}
    app = Starlette(routes=[Route(path, answer, methods=["POST"]) for path, answer in routes.items()])
    async with serving(app, listener):
        yield provider
