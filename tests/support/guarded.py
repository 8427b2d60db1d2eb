"""A script that calls LLMs from a fresh process whose network access is limited to one loopback port.

It reads the port and the calls as JSON from standard input. It prints each call's result, with the
connections that were blocked during it.
"""

import asyncio
import json
import socket
import sys

LOOKUP_EVENTS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo")
CONNECT_EVENTS = ("socket.connect", "socket.sendto", "socket.sendmsg")


def install_network_guard(port, refused):
    """Block every lookup and connection except to the loopback `port`, appending each target to `refused`.

    Python raises an audit event before the system call, so a blocked connection is never attempted.
    """

    def hook(event, details):
        if event in LOOKUP_EVENTS and details[0] not in ("127.0.0.1", b"127.0.0.1"):
            target = details[0]
        elif event in CONNECT_EVENTS and details[1] not in (None, ("127.0.0.1", port)):
            target = details[1]
        else:
            return
        refused.append(str(target))
        raise OSError("The test's guard refuses this connection.")

    sys.addaudithook(hook)


async def call_model(name, url, embeds=False, without=None):
    """Make one completion or embedding call, and return its result or its error as a dictionary.

    `without` names a module to make unimportable first.
    """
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
    request, refused, results = json.load(sys.stdin), [], {}
    install_network_guard(request["port"], refused)
    with socket.socket() as stray:
        try:
            stray.connect(("127.0.0.1", request["other_port"]))
        except OSError:
            results["guard"] = {"refused": [refused.pop()]}
    assert "guard" in results, "no model is called unless the guard works"
    for label, call in request["calls"].items():
        results[label] = await call_model(**call)
        await asyncio.sleep(0.05)  # LiteLLM works out costs in the background.
        results[label]["refused"], refused[:] = list(refused), []
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    asyncio.run(main())
