"""Records each generation of a document as a revision, with the versions of the software that read it."""

from datetime import datetime
from uuid import UUID

from actors.runtime.services import Services
from domain.audit.events import Relation
from engines.versions import versions
from storage.ledger.change import Change
from storage.models import Document, Image, Reprocessing, Revision


async def record_generation(
    change: Change, services: Services, document: Document, reprocessing: Reprocessing | None
) -> None:
    """Record a document's current generation as a revision, with the versions of the software that read it.

    If `reprocessing` produced the generation, add two lineage links to the new revision: one from the
    reprocessing, and one from the revision that it replaces.
    """
    revision = await add_revision(change, services, document, document.id, document.generation)
    if reprocessing:
        earlier = await Revision.get(subject_id=document.id, number=reprocessing.saved["generation"])
        change.link(earlier, Relation.DERIVED_FROM, revision)
        change.link(reprocessing, Relation.REPROCESSED, revision)


async def add_revision(
    change: Change,
    services: Services,
    subject: Document | Image,
    document_id: UUID,
    number: int,
    engines: dict[str, str] | None = None,
    created_at: datetime | None = None,
) -> Revision:
    """Create a revision of a document or an image.

    `engines` maps the name of each tool, such as the OCR engine, to its version. It defaults to the versions
    in this process.
    """
    if not engines:
        engines = versions(services.ocr) | {"embedding model": services.embedders.of(change.corpus).name}
    revision = await Revision.create(
        corpus_id=change.corpus.id,
        created_at=created_at or change.now,
        subject_id=subject.id,
        subject_kind=subject.entity_kind,
        document_id=document_id,
        number=number,
        engines=engines,
    )
    change.link(subject, Relation.REVISED, revision)
    return revision
