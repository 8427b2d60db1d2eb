"""Estimates, builds and exports a document's knowledge graph, for `leadline graph`."""

import asyncio
import sys
import time
from contextlib import suppress
from pathlib import Path

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from tortoise.queryset import CountQuery

from actors.graph import commands, export, planning
from actors.review import actions
from api.cli.core.lookup import find_document
from api.cli.core.output import count, err, notice, save, say
from api.cli.core.runner import DONE, FAILED, Store
from api.wiring import foreground_worker
from domain.errors import ErrorCode, Refusal
from domain.graph.export import GraphFormat
from domain.graph.states import GraphStatus
from domain.review.actions import Action
from storage.models import Document, Event, GraphEntity, GraphRun
from storage.queries import graph

_REFRESH_SECONDS = 0.25
_PLAIN_LINE_SECONDS = 10
_FORMATS = {".graphml": GraphFormat.GRAPHML, ".jsonld": GraphFormat.JSON_LD, ".json": GraphFormat.JSON_LD}


async def build(
    store: Store,
    name: str,
    corpus: str | None,
    request: planning.GraphRequest,
    only_estimate: bool,
    output: Path | None,
) -> int:
    """Print the estimated cost of a document's knowledge graph, and then build the graph.

    `only_estimate` stops after the estimate. If `output` is given, the graph is exported to it. Interrupting
    the command pauses the build.
    """
    if output and output.suffix.lower() not in _FORMATS:
        raise Refusal(ErrorCode.INVALID, f"--output takes a file that ends in {' or '.join(_FORMATS)}.")
    document = await find_document(name, corpus)
    _print_estimate(await planning.plan(store.services, document, request))
    if only_estimate:
        return DONE
    run = await commands.start(store.services, store.principal, document.id, request, automatic=True)
    try:
        async with foreground_worker(store.services, store.settings):
            await _wait_for_run(run)
    except asyncio.CancelledError:
        # Pause the run, or the next worker to start would continue it and spend more on LLM calls.
        with suppress(Refusal):
            stop = actions.ActionRequest(Action.PAUSE, run.id, "The command was stopped.")
            await actions.perform(store.services, store.principal, stop)
        raise
    await _print_outcome(run)
    if output:
        await _export_graph(store, document, output)
    return DONE if run.state is GraphStatus.COMPLETE else FAILED


def _print_estimate(plan: planning.Plan) -> None:
    estimate = plan.estimate
    known = f", of which {estimate.reusable:,} cost nothing" if estimate.reusable else ""
    say(f"{count(estimate.sentences, 'sentence')}{known}, with {plan.model}.")
    if estimate.fewest_calls:
        cost = f" and ${estimate.cost_usd:,.2f}" if estimate.cost_usd else ""
        tokens = f"about {estimate.tokens:,} tokens{cost}"
        say(f"If its variations agree: {estimate.fewest_calls:,} calls, {tokens}.")
        say(f"At most, with every refinement and regeneration: {estimate.most_calls:,} calls.")
    sys.stdout.flush()


async def _wait_for_run(run: GraphRun) -> None:
    """Show a progress bar until the graph run ends or pauses."""
    columns = (TextColumn("Sentences"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=err) as progress:
        bar, written_at = progress.add_task("", total=run.total), time.monotonic()
        while run.state is GraphStatus.IN_PROGRESS:
            await asyncio.sleep(_REFRESH_SECONDS)
            await run.refresh_from_db()
            progress.update(bar, completed=run.completed + run.failed)
            if not err.is_terminal and time.monotonic() - written_at > _PLAIN_LINE_SECONDS:
                err.print(f"Sentences {run.completed + run.failed}/{run.total}")
                written_at = time.monotonic()


async def _print_outcome(run: GraphRun) -> None:
    def count_facts(model: type[Event | GraphEntity], unverified: bool = False) -> CountQuery:
        return model.filter(
            *graph.FactConditions(unverified).conditions(), document_id=run.document_id
        ).count()

    say(f"{run.state}: {count(run.completed, 'sentence')} analysed, {run.failed or 'none'} failed.")
    events, entities = await count_facts(Event), await count_facts(GraphEntity)
    unverified_count = await count_facts(Event, unverified=True) - events
    left_out = (
        f" {unverified_count:,} more could not be verified, and are left out." if unverified_count else ""
    )
    say(f"The graph has {count(entities, 'entity', 'entities')} and {count(events, 'event')}.{left_out}")
    if run.waiting_for:
        notice(f"It waits for {run.waiting_for}. The same command resumes.")


async def _export_graph(store: Store, document: Document, output: Path) -> None:
    text = await export.export(store.services, document.corpus, document, _FORMATS[output.suffix.lower()])
    await save(output, text.encode())
