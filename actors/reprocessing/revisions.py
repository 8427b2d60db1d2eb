"""Records the revisions of a reprocessed image, and compares two revisions, images or descriptions."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any
from uuid import UUID

from actors.documents.revisions import add_revision
from actors.runtime.compute import compute
from actors.runtime.services import Services
from domain.audit.events import EntityKind, Relation
from domain.errors import ErrorCode, Refusal
from domain.figures.edits import REPLACED_BY_EDIT
from storage.ledger.change import Change
from storage.models import Description, Diagram, Image, Page, Reprocessing, Revision, Text

Results = dict[str, str | None]
"""The results of a revision in a form that can be compared: text by field name, such as "caption"."""


@dataclass(frozen=True, slots=True)
class Alteration:
    """One difference between two revisions: a field's name, and the lines that it had before and after.

    Only the lines that differ are included.
    """

    name: str
    before: str | None
    after: str | None


async def record_image_revision(
    change: Change, services: Services, reprocessing: Reprocessing, image: Image
) -> None:
    """Archive an image's current results as a revision, and create the revision that replaces it.

    An image gets its first revision row only here, when it is first reprocessed.
    """
    earlier = await Revision.filter(subject_id=image.id).order_by("-number").first()
    if earlier is None:
        document_revision = await Revision.get(subject_id=image.document_id, number=image.generation)
        earlier = await add_revision(
            change, services, image, image.document_id, 1, document_revision.engines, image.created_at
        )
    results = await _image_results(image) | {"state": image.earlier_state}
    await Revision.filter(id=earlier.id).update(results=results, archived_at=change.now)
    change.note(image, "ARCHIVED", None, revision=earlier.number)
    revision = await add_revision(change, services, image, image.document_id, earlier.number + 1)
    change.link(earlier, Relation.DERIVED_FROM, revision)
    change.link(reprocessing, Relation.REPROCESSED, revision)


async def diff_revisions(services: Services, earlier: UUID | None, later: UUID | None) -> list[Alteration]:
    """Return the differences between two revisions, two images or two descriptions, given their ids."""
    one, other = await _find_comparable(earlier), await _find_comparable(later)
    (kind, before), (other_kind, after) = await _results_of(one), await _results_of(other)
    if kind is not other_kind:
        raise Refusal(ErrorCode.INVALID, f"These are of different types: {kind} and {other_kind}.")
    size = sum(len(value or "") for results in (before, after) for value in results.values())
    return await compute(services, one.corpus_id, size, compare, before, after)


async def _find_comparable(id_: UUID | None) -> Revision | Image | Description:
    """Return the revision, image or description with this id, or refuse."""
    for model in (Revision, Image, Description) if id_ else ():
        if found := await model.get_or_none(id=id_):
            return found
    raise Refusal(ErrorCode.NOT_FOUND, "There is no revision, image or description with that id.")


async def _results_of(row: Revision | Image | Description) -> tuple[EntityKind, Results]:
    """Return whether a row's results are a document's, an image's or a description's, and those results."""
    if isinstance(row, Image):
        return EntityKind.IMAGE, await _image_results(row)
    if isinstance(row, Description):
        names = ("text", "source", "confidence", "approved_by")
        return EntityKind.DESCRIPTION, {name: _str_or_none(getattr(row, name)) for name in names}
    if row.subject_kind is EntityKind.DOCUMENT:
        return EntityKind.DOCUMENT, await _document_results(row) | row.engines
    return EntityKind.IMAGE, row.results or await _image_results(await Image.get(id=row.subject_id))


async def _document_results(revision: Revision) -> Results:
    """Return the text, the pages and the figure cites of a document's revision."""
    where: dict[str, Any] = {"document_id": revision.subject_id, "generation": revision.number}
    text = await Text.get_or_none(**where)
    pages = await Page.filter(**where).order_by("number").values_list("number", "kind", "method")
    images = await Image.filter(**where).order_by("position")
    return {
        "text": text.text if text else None,
        "pages": "\n".join(f"{number}: {kind}, {method}" for number, kind, method in pages),
        "figures": "\n".join(
            image.place.label for image in images if image.ignored_reason != REPLACED_BY_EDIT
        ),
    }


async def _image_results(image: Image) -> Results:
    diagram = await Diagram.get_or_none(id=image.diagram_id) if image.diagram_id else None
    names = ("state", "label", "caption", "diagram_type", "rule", "pixel_hash", "diagram_id")
    return {name: _str_or_none(getattr(image, name)) for name in names} | {
        "lines": "\n".join(line.text for line in image.read or ()),
        "description_id": _str_or_none(diagram and diagram.description_id),
    }


def _str_or_none(value: object) -> str | None:
    return None if value is None else str(value)


def compare(before: Results, after: Results) -> list[Alteration]:
    """Compare two sets of results line by line, and return an `Alteration` for each block that differs."""
    alterations = []
    for name in before | after:
        old, new = ((results.get(name) or "").splitlines() for results in (before, after))
        for kind, start, end, new_start, new_end in SequenceMatcher(a=old, b=new).get_opcodes():
            if kind != "equal":
                removed, added = "\n".join(old[start:end]), "\n".join(new[new_start:new_end])
                alterations.append(Alteration(name, removed or None, added or None))
    return alterations
