"""`leadline export`."""

import sys
from pathlib import Path

from actors.audit import provenance
from api.cli.core.lookup import find_document
from api.cli.core.output import save
from api.cli.core.runner import DONE, Store
from domain.access.roles import DEFAULT_CORPUS
from domain.audit.provenance import ReportFormat
from engines import reports
from storage.queries import corpora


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
