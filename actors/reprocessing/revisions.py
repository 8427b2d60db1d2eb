"""Records the revisions of documents and images, and compares two of them."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any
from uuid import UUID

from actors.documents.revisions import add_revision
from actors.runtime.compute import compute
from actors.runtime.services import Services
from domain.audit.events import EntityKind, Relation
from domain.errors import ErrorCode, Refusal
from storage.ledger.change import Change
from storage.models import Description, Diagram, Image, Page, Reprocessing, Revision, Text

Results = dict[str, str | None]


@dataclass(frozen=True, slots=True)
class Alteration:
    """One result that differs; of a long one, only the lines that do."""

    name: str
    before: str | None
    after: str | None


async def supersede(change: Change, services: Services, run: Reprocessing, image: Image) -> None:
    """Keeps an image's results as they are. Its first revision is only written now that there is a second."""
    earlier = await Revision.filter(subject_id=image.id).order_by("-number").first()
    if earlier is None:
        reading = await Revision.get(subject_id=image.document_id, number=image.generation)
        earlier = await add_revision(
            change, services, image, image.document_id, 1, reading.engines, image.created_at
        )
    results = await _of_image(image) | {"state": image.earlier_state}
    await Revision.filter(id=earlier.id).update(results=results, archived_at=change.now)
    change.note(image, "ARCHIVED", None, revision=earlier.number)
    revision = await add_revision(change, services, image, image.document_id, earlier.number + 1)
    change.link(earlier, Relation.DERIVED_FROM, revision)
    change.link(run, Relation.REPROCESSED, revision)


async def differences(services: Services, earlier: UUID | None, later: UUID | None) -> list[Alteration]:
    """Returns what differs between two revisions, two images or two descriptions."""
    one, other = await _comparable(earlier), await _comparable(later)
    (kind, before), (other_kind, after) = await _results_of(one), await _results_of(other)
    if kind is not other_kind:
        raise Refusal(ErrorCode.INVALID, f"These are of different types: {kind} and {other_kind}.")
    size = sum(len(value or "") for results in (before, after) for value in results.values())
    return await compute(services, one.corpus_id, size, compare, before, after)


async def _comparable(id_: UUID | None) -> Revision | Image | Description:
    for model in (Revision, Image, Description) if id_ else ():
        if found := await model.get_or_none(id=id_):
            return found
    raise Refusal(ErrorCode.NOT_FOUND, "There is no revision, image or description with that id.")


async def _results_of(row: Revision | Image | Description) -> tuple[EntityKind, Results]:
    if isinstance(row, Image):
        return EntityKind.IMAGE, await _of_image(row)
    if isinstance(row, Description):
        names = ("text", "source", "confidence", "approved_by")
        return EntityKind.DESCRIPTION, {name: _text(getattr(row, name)) for name in names}
    if row.subject_kind is EntityKind.DOCUMENT:
        return EntityKind.DOCUMENT, await _of_generation(row) | row.engines
    return EntityKind.IMAGE, row.results or await _of_image(await Image.get(id=row.subject_id))


async def _of_generation(revision: Revision) -> Results:
    of: dict[str, Any] = {"document_id": revision.subject_id, "generation": revision.number}
    text = await Text.get_or_none(**of)
    pages = await Page.filter(**of).order_by("number").values_list("number", "kind", "method")
    return {
        "text": text.text if text else None,
        "pages": "\n".join(f"{number}: {kind}, {method}" for number, kind, method in pages),
        "figures": "\n".join(image.place.label for image in await Image.filter(**of).order_by("position")),
    }


async def _of_image(image: Image) -> Results:
    diagram = await Diagram.get_or_none(id=image.diagram_id) if image.diagram_id else None
    names = ("state", "label", "caption", "diagram_type", "rule", "pixel_hash", "diagram_id")
    return {name: _text(getattr(image, name)) for name in names} | {
        "lines": "\n".join(line.text for line in image.read or ()),
        "description_id": _text(diagram and diagram.description_id),
    }


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def compare(before: Results, after: Results) -> list[Alteration]:
    found = []
    for name in before | after:
        old, new = ((results.get(name) or "").splitlines() for results in (before, after))
        for kind, start, end, new_start, new_end in SequenceMatcher(a=old, b=new).get_opcodes():
            if kind != "equal":
                went, came = "\n".join(old[start:end]), "\n".join(new[new_start:new_end])
                found.append(Alteration(name, went or None, came or None))
    return found
