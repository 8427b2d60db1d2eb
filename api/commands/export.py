"""`leadline export`."""

import sys
from pathlib import Path

from actors import corpora, provenance
from api.commands import DONE, Store
from api.commands.output import save
from api.commands.show import find_document
from domain.access import DEFAULT_CORPUS
from domain.provenance import ReportFormat
from engines import reports


async def export(
    store: Store, name: str | None, corpus_name: str | None, form: ReportFormat | None, output: Path | None
) -> int:
    document = await find_document(name, corpus_name) if name else None
    corpus = document.corpus if document else await corpora.named(corpus_name or DEFAULT_CORPUS)
    is_page = output is not None and output.suffix.lower() in (".html", ".htm")
    form = form or (ReportFormat.HTML if is_page else ReportFormat.PROV)
    # In this process, where no time limit holds and nobody else waits.
    report = reports.write(await provenance.gather(store.services, corpus, document, form), form).encode()
    if output is None:
        sys.stdout.buffer.write(report)
        return DONE
    await save(output, report)
    return DONE
