"""Calls models in a fresh process that can reach one loopback port, and nothing else.

It reads the port and the calls as JSON, and prints what came of each call and what the guard refused.
"""

import asyncio
import json
import socket
import sys

LOOK_UPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo")
OPENINGS = ("socket.connect", "socket.sendto", "socket.sendmsg")


def guard(port, refused):
    """Python raises an audit event before it acts, so what is refused here never happens."""

    def hook(event, details):
        if event in LOOK_UPS and details[0] not in ("127.0.0.1", b"127.0.0.1"):
            target = details[0]
        elif event in OPENINGS and details[1] not in (None, ("127.0.0.1", port)):
            target = details[1]
        else:
            return
        refused.append(str(target))
        raise OSError("The test's guard refuses this connection.")

    sys.addaudithook(hook)


async def outcome(name, url, embeds=False, without=None):
    from domain.figures.descriptions import Structure
    from engines.llm import LanguageModel
    from engines.remote_embedding import RemoteEmbedder
    from tests.support.files import drawing

    if without:
        sys.modules[without] = None
    model = LanguageModel(name, url, "sk-the-secret-key", seconds=60)
    try:
        if embeds:
            return {"dimensions": RemoteEmbedder(model).embed(["a valve"])[0].shape[1]}
        reply = await model.complete("Describe it.", "{}", drawing(1), Structure)
    except Exception as error:
        return {"trouble": type(error).__name__, "cause": getattr(error, "cause", str(error))}
    return {"text": reply.text, "fault": getattr(reply, "fault", None), "tokens": reply.prompt_tokens}


async def main():
    asked, refused, results = json.load(sys.stdin), [], {}
    guard(asked["port"], refused)
    with socket.socket() as stray:
        try:
            stray.connect(("127.0.0.1", asked["other_port"]))
        except OSError:
            results["guard"] = {"refused": [refused.pop()]}
    assert "guard" in results, "no model is called unless the guard works"
    for label, call in asked["calls"].items():
        results[label] = await outcome(**call)
        await asyncio.sleep(0.05)  # LiteLLM works out costs in the background.
        results[label]["refused"], refused[:] = list(refused), []
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    asyncio.run(main())
