"""The arguments of `purge`, `export`, `verify` and `states`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from api.cli.core.options import DataDir, DocumentName, EveryCorpus, Reason
from domain.audit.provenance import ReportFormat

app = typer.Typer()


@app.command()
def purge(
    document: DocumentName,
    reason: Reason,
    yes: Annotated[bool, typer.Option("--yes", help="Without this, it only says what it would do.")] = False,
    keep_same_text: Annotated[
        bool, typer.Option("--keep-same-text", help="Spare the corpus's other documents with the same text.")
    ] = False,
    corpus: EveryCorpus = None,
    data_dir: DataDir = None,
) -> None:
    """Delete a document, those with the same text, and all that derives from them, for good."""
    from api.cli.audit import purge
    from api.cli.core.runner import run

    run(
        lambda store: purge.purge(store, document, corpus, reason, yes, keep_same_text),
        must_exist=True,
        data_dir=data_dir,
    )


@app.command()
def export(
    document: Annotated[
        str | None, typer.Argument(help="Its id or name.", show_default="the whole corpus")
    ] = None,
    corpus: Annotated[str | None, typer.Option(help="The corpus.")] = None,
    format: Annotated[
        ReportFormat | None,
        typer.Option(case_sensitive=False, show_default="html for a .html file, else prov"),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(help="The file to write.", show_default="standard output")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Write provenance as W3C PROV-JSON, or as an HTML report."""
    from api.cli.audit import export
    from api.cli.core.runner import run

    run(
        lambda store: export.export(store, document, corpus, format, output),
        must_exist=True,
        data_dir=data_dir,
    )


@app.command()
def verify(
    corpus: EveryCorpus = None,
    head: Annotated[
        str | None, typer.Option(help="A head that it printed earlier, to check against.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Check the audit chain, files, states and index against each other."""
    from api.cli.audit import verify
    from api.cli.core.runner import run

    run(lambda store: verify.verify(store, corpus, head), must_exist=True, data_dir=data_dir)


@app.command()
def states() -> None:
    """Print the state machines, as Markdown with Mermaid diagrams."""
    from api.cli.audit.states import as_markdown

    sys.stdout.buffer.write(as_markdown().encode())
