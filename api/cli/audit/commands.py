"""Declares the arguments and help of `purge`, `export`, `verify` and `states`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from api.cli.core import panels
from api.cli.core.options import CorpusFilter, DataDir, DocumentName, Reason
from domain.audit.provenance import ReportFormat

app = typer.Typer()


@app.command(rich_help_panel=panels.AUDIT)
def purge(
    document: DocumentName,
    reason: Reason,
    yes: Annotated[
        bool, typer.Option("--yes", help="Really delete. Without this, only list what would be deleted.")
    ] = False,
    keep_same_text: Annotated[
        bool, typer.Option("--keep-same-text", help="Keep the corpus's other documents with the same text.")
    ] = False,
    keep_attachments: Annotated[
        bool,
        typer.Option("--keep-attachments", help="Keep the documents that were made from its embedded files."),
    ] = False,
    corpus: CorpusFilter = None,
    data_dir: DataDir = None,
) -> None:
    """Permanently delete a document and everything derived from it.

    Other documents in its corpus that have the same text are deleted too, unless you add --keep-same-text.
    So are those made from its embedded files, unless you add --keep-attachments.
    """
    from api.cli.audit import purge
    from api.cli.core.runner import run

    run(
        lambda store: purge.purge(store, document, corpus, reason, yes, keep_same_text, keep_attachments),
        must_exist=True,
        data_dir=data_dir,
    )


@app.command(rich_help_panel=panels.AUDIT)
def export(
    document: Annotated[
        str | None,
        typer.Argument(
            help="A document's id, or all or part of its file name.", show_default="the whole corpus"
        ),
    ] = None,
    corpus: Annotated[
        str | None, typer.Option(help="The corpus to export, or to find the document in.")
    ] = None,
    format: Annotated[
        ReportFormat | None,
        typer.Option(
            case_sensitive=False, help="The report's format.", show_default="html for a .html file, else prov"
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(help="The file to write.", show_default="standard output")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Export the provenance of a document or a corpus, as W3C PROV-JSON or an HTML report."""
    from api.cli.audit import export
    from api.cli.core.runner import run

    run(
        lambda store: export.export(store, document, corpus, format, output),
        must_exist=True,
        data_dir=data_dir,
    )


@app.command(rich_help_panel=panels.AUDIT)
def verify(
    corpus: CorpusFilter = None,
    head: Annotated[
        str | None,
        typer.Option(
            help="A head hash that was printed earlier. Checks that the history up to it is unchanged."
        ),
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Check that the audit trail, files, states and search index are intact and agree.

    It prints each corpus's head: the latest hash of its audit trail. The exit status is 1 on any fault.
    """
    from api.cli.audit import verify
    from api.cli.core.runner import run

    run(lambda store: verify.verify(store, corpus, head), must_exist=True, data_dir=data_dir)


@app.command(rich_help_panel=panels.REFERENCE)
def states() -> None:
    """Print the state machines, as Markdown with Mermaid diagrams."""
    from api.cli.audit.states import as_markdown

    sys.stdout.buffer.write(as_markdown().encode())
