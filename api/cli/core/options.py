"""The arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

DataDir = Annotated[
    Path | None, typer.Option(help="The embedded store's folder.", show_default="leadline-data")
]
Corpus = Annotated[str, typer.Option(help="The corpus: one for each matter.")]
EveryCorpus = Annotated[str | None, typer.Option(help="Only this corpus.", show_default="all")]
DocumentName = Annotated[str, typer.Argument(help="A document's id, or its file name or a part of that.")]
Reason = Annotated[str, typer.Option(help="Why. It goes into the audit trail.")]
Slots = Annotated[int | None, typer.Option(min=1, help="Worker processes.", show_default="one for each core")]
Port = Annotated[
    int | None, typer.Option(min=0, max=65535, help="0 takes any free port.", show_default="8000")
]
