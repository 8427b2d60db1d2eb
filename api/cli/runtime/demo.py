"""Starts a server, ingests the bundled examples and prints a short tour, for `leadline demo`."""

import itertools
import os
import secrets
import shlex
import socket
from pathlib import Path

from actors.access import tokens
from actors.search import queries
from api.cli.core.output import count, say
from api.cli.core.runner import Store
from api.cli.documents.ingest import submit_and_wait
from api.cli.runtime.serve import running_server, sign_in_link, wait_for_stop
from api.cli.search.search import print_hit
from api.http.server import listen
from api.settings import Settings
from api.wiring import foreground_worker
from domain.access.roles import Role
from domain.documents.content import ReadMethod
from domain.errors import Unavailable
from domain.figures.states import ImageState
from domain.review.states import TaskStatus
from storage.models import Corpus, Diagram, Image, Page, Task

_EXAMPLE_QUERY = "hose stuck after winter storage"
_SUGGESTED_QUERY = "magnet holds the beam down until the soil is dry"


async def demo(store: Store, fresh: bool, stop: bool) -> int:
    """Run the demo. `fresh` uses a new corpus, and `stop` exits once the examples have settled."""
    name = await _unused_corpus_name() if fresh else "demo"
    async with (
        foreground_worker(store.services, store.settings),
        running_server(store, _open_listener(store.settings), with_worker=False) as url,
    ):
        secret = await tokens.create(f"demo-{secrets.token_hex(4)}", {name: Role.MANAGER}, by=store.principal)
        link = sign_in_link(url, token=secret, corpus=name)
        say(f"Sign in: {link}\n")
        say(f"Reading two invented patents and a product manual into the corpus {name!r}.\n")
        status = await submit_and_wait(store, [str(_examples_folder())], name, None)
        corpus = await Corpus.get(name=name)
        await _print_findings(store, corpus)
        await _print_next_steps(store.settings, corpus)
        if not stop:
            say(f"\nThe server keeps running until you press Ctrl-C. Open the console:\n  {link}")
            await wait_for_stop()
    return status


def _examples_folder() -> Path:
    """Return the folder of example files: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[2]
    return package / "examples" if (package / "examples").is_dir() else package.parent / "examples" / "files"


def _open_listener(settings: Settings) -> socket.socket:
    """Listen on the configured port. If the default port is taken, fall back to any free one."""
    try:
        return listen(settings.host, settings.port)
    except Unavailable:
        if "port" in settings.model_fields_set:
            raise
        return listen(settings.host, 0)


async def _unused_corpus_name() -> str:
    taken = {corpus.name for corpus in await Corpus.all()}
    return next(name for number in itertools.count(2) if (name := f"demo-{number}") not in taken)


async def _print_findings(store: Store, corpus: Corpus) -> None:
    images = Image.filter(corpus_id=corpus.id)
    linked = await images.filter(state=ImageState.DUPLICATE_LINKED).count()
    diagrams = await Diagram.filter(corpus_id=corpus.id, retired_at=None).count()
    scans = await Page.filter(corpus_id=corpus.id, method=ReadMethod.OCR).count()
    say("\nWhat it found", "bold")
    say(f"- {count(await images.count(), 'figure')}, of which {linked} are verified to repeat another.")
    say(f"  So only {count(diagrams, 'diagram')} had to be read and described.")
    for task in await Task.filter(corpus_id=corpus.id, state=TaskStatus.OPEN, candidate_id__isnull=False):
        image, candidate = [await _image_name(id_) for id_ in (task.image_id, task.candidate_id)]
        say(f"- {image} is {task.similarity:.0%} like {candidate}.")
        say("  Look-alikes are never merged without a person, so that document waits for you.")
    say(f"- {count(scans, 'scanned page')}, read by OCR. Searching for {_EXAMPLE_QUERY!r} gives:\n")
    for hit in await queries.search(store.services, corpus, _EXAMPLE_QUERY, 1):
        await print_hit(1, hit)


async def _image_name(image_id: object) -> str:
    image = await Image.get(id=image_id).select_related("document")
    return f"{image.place.label} of {image.document.filename}"


async def _print_next_steps(settings: Settings, corpus: Corpus) -> None:
    program = os.environ.get("LEADLINE_RUN_AS", "leadline")
    if "data_dir" in settings.model_fields_set:
        program += f" --data-dir {shlex.quote(str(settings.data_dir))}"
    say("What to try next", "bold")
    say(f'  {program} search "{_SUGGESTED_QUERY}" --corpus {corpus.name}')
    if (
        task := await Task.filter(corpus_id=corpus.id, state=TaskStatus.OPEN, candidate_id__isnull=False)
        .select_related("document")
        .first()
    ):
        say(f"  {program} show {shlex.quote(task.document.filename)} --corpus {corpus.name}")
        say(f"  {program} review {str(task.id)[:8]} --picture overlay.png")
        say(f"  {program} review {str(task.id)[:8]} --decide reject")
    say(f"  {program} ingest path/to/your/files")
