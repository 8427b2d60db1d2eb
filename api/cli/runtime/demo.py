"""`leadline demo`."""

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
from api.cli.documents.ingest import take_in
from api.cli.runtime.serve import running, sign_in_link, until_stopped
from api.cli.search.search import print_hit
from api.http.server import listen
from api.settings import Settings
from api.wiring import working_in_foreground
from domain.access.roles import Role
from domain.documents.content import ReadMethod
from domain.errors import Unavailable
from domain.figures.states import ImageState
from domain.review.states import TaskStatus
from storage.models import Corpus, Diagram, Image, Page, Task

_QUESTION = "hose stuck after winter storage"
_NEXT_QUESTION = "magnet holds the beam down until the soil is dry"


async def demo(store: Store, fresh: bool, stop: bool) -> int:
    name = await _unused_name() if fresh else "demo"
    async with (
        working_in_foreground(store.services, store.settings),
        running(store, _listener(store.settings), with_worker=False) as url,
    ):
        secret = await tokens.create(f"demo-{secrets.token_hex(4)}", {name: Role.MANAGER}, by=store.principal)
        link = sign_in_link(url, token=secret, corpus=name)
        say(f"Sign in: {link}\n")
        say(f"Reading two invented patents and a product manual into the corpus {name!r}.\n")
        status = await take_in(store, [str(_examples())], name, None)
        corpus = await Corpus.get(name=name)
        await _say_what_was_found(store, corpus)
        await _say_what_to_try(store.settings, corpus)
        if not stop:
            say(f"\nThe server keeps running until you press Ctrl-C. Open the console:\n  {link}")
            await until_stopped()
    return status


def _examples() -> Path:
    """Inside the package when it is installed from a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[2]
    return package / "examples" if (package / "examples").is_dir() else package.parent / "examples" / "files"


def _listener(settings: Settings) -> socket.socket:
    try:
        return listen(settings.host, settings.port)
    except Unavailable:
        if "port" in settings.model_fields_set:
            raise
        return listen(settings.host, 0)


async def _unused_name() -> str:
    taken = {corpus.name for corpus in await Corpus.all()}
    return next(name for number in itertools.count(2) if (name := f"demo-{number}") not in taken)


async def _say_what_was_found(store: Store, corpus: Corpus) -> None:
    images = Image.filter(corpus_id=corpus.id)
    linked = await images.filter(state=ImageState.DUPLICATE_LINKED).count()
    diagrams = await Diagram.filter(corpus_id=corpus.id, retired_at=None).count()
    scans = await Page.filter(corpus_id=corpus.id, method=ReadMethod.OCR).count()
    say("\nWhat it found", "bold")
    say(f"- {count(await images.count(), 'figure')}, of which {linked} are verified to repeat another.")
    say(f"  So only {count(diagrams, 'diagram')} had to be read and described.")
    for task in await Task.filter(corpus_id=corpus.id, state=TaskStatus.OPEN, candidate_id__isnull=False):
        image, candidate = [await _name_of(id_) for id_ in (task.image_id, task.candidate_id)]
        say(f"- {image} is {task.similarity:.0%} like {candidate}.")
        say("  Look-alikes are never merged without a person, so that document waits for you.")
    say(f"- {count(scans, 'scanned page')}, read by OCR. Searching for {_QUESTION!r} gives:\n")
    for hit in await queries.search(store.services, corpus, _QUESTION, 1):
        await print_hit(1, hit)


async def _name_of(image_id: object) -> str:
    image = await Image.get(id=image_id).select_related("document")
    return f"{image.place.label} of {image.document.filename}"


async def _say_what_to_try(settings: Settings, corpus: Corpus) -> None:
    program = os.environ.get("LEADLINE_RUN_AS", "leadline")
    if "data_dir" in settings.model_fields_set:
        program += f" --data-dir {shlex.quote(str(settings.data_dir))}"
    say("What to try next", "bold")
    say(f'  {program} search "{_NEXT_QUESTION}" --corpus {corpus.name}')
    if (
        task := await Task.filter(corpus_id=corpus.id, state=TaskStatus.OPEN, candidate_id__isnull=False)
        .select_related("document")
        .first()
    ):
        say(f"  {program} show {shlex.quote(task.document.filename)} --corpus {corpus.name}")
        say(f"  {program} review {str(task.id)[:8]} --picture overlay.png")
        say(f"  {program} review {str(task.id)[:8]} --decide reject")
    say(f"  {program} ingest path/to/your/files")
