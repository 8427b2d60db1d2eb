"""Writes the provenance of a document or a corpus, for `leadline export`."""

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
    store: Store,
    name: str | None,
    corpus_name: str | None,
    report_format: ReportFormat | None,
    output: Path | None,
) -> int:
    """Write a provenance report on a document, or on the whole corpus, to a file or standard output."""
    document = await find_document(name, corpus_name) if name else None
    corpus = document.corpus if document else await corpora.named(corpus_name or DEFAULT_CORPUS)
    is_html = output is not None and output.suffix.lower() in (".html", ".htm")
    report_format = report_format or (ReportFormat.HTML if is_html else ReportFormat.PROV)
    # Write the report in this process: a subprocess has a time limit, and no other request waits here.
    report = reports.write(
        await provenance.gather(store.services, corpus, document, report_format), report_format
    ).encode()
    if output is None:
        sys.stdout.buffer.write(report)
        return DONE
    await save(output, report)
    return DONE
