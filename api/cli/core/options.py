"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DataDir = Annotated[
    Path | None, typer.Option(help="The folder that holds Leadline's data.", show_default="leadline-data")
]
Corpus = Annotated[str, typer.Option(help="The corpus to use. Each matter has its own.")]
CorpusFilter = Annotated[str | None, typer.Option(help="Look only in this corpus.", show_default="all")]
DocumentName = Annotated[str, typer.Argument(help="A document's id, or all or part of its file name.")]
Reason = Annotated[str, typer.Option(help="Your reason, which is recorded in the audit trail.")]
Slots = Annotated[
    int | None,
    typer.Option(min=1, help="How many subprocesses parse, OCR and embed.", show_default="one for each core"),
]
Port = Annotated[
    int | None,
    typer.Option(min=0, max=65535, help="The port to listen on. 0 picks any free port.", show_default="8000"),
]
