"""Which decisions a review task allows, and the text or rationale that each requires."""

from dataclasses import dataclass

from domain.errors import ErrorCode, Refusal
from domain.figures.descriptions import MAX_DESCRIPTION_LENGTH
from domain.figures.images import DiagramType
from domain.review.actions import MAX_REASON_LENGTH
from domain.review.tasks import Decision, TaskType


@dataclass(frozen=True, slots=True)
class DecisionRules:
    """The rules for deciding one review task."""

    type: TaskType
    is_about_image: bool
    has_fallback: bool = False
    """Whether there is an earlier description, which REJECT would keep."""

    def allowed(self, *, may_correct: bool = True) -> list[Decision]:
        """Return the decisions that the task allows, leaving out CORRECT unless `may_correct`."""
        return [each for each in self._decisions if may_correct or each is not Decision.CORRECT]

    def check(self, decision: Decision, rationale: str | None, text: str | None) -> None:
        """Refuse a decision that the task does not allow, or whose text or rationale is not acceptable.

        CORRECT needs a text, which no other decision may have. IGNORE needs a rationale.
        """
        if decision not in self._decisions:
            raise Refusal(
                ErrorCode.INVALID, f"This task takes {' or '.join(self._decisions)}, not {decision}."
            )
        if text and decision is not Decision.CORRECT:
            raise Refusal(ErrorCode.INVALID, "Only CORRECT takes a text. Give reasons as the rationale.")
        if decision is Decision.CORRECT and not text:
            raise Refusal(ErrorCode.INVALID, "CORRECT needs the corrected text.")
        if text and self.type is TaskType.CLASSIFY_DIAGRAM and text.upper() not in DiagramType.__members__:
            raise Refusal(ErrorCode.INVALID, f"The text must be {' or '.join(DiagramType)}.")
        if decision is Decision.IGNORE and not rationale:
            raise Refusal(ErrorCode.INVALID, "IGNORE needs a rationale.")
        if len(rationale or "") > MAX_REASON_LENGTH or len(text or "") > MAX_DESCRIPTION_LENGTH:
            raise Refusal(
                ErrorCode.INVALID, f"A rationale or a text has at most {MAX_REASON_LENGTH:,} characters."
            )

    @property
    def _decisions(self) -> tuple[Decision, ...]:
        if self.has_fallback:
            return (Decision.APPROVE, Decision.REJECT, Decision.CORRECT, Decision.IGNORE)
        if self.type in (TaskType.UNREAD_CONTENT, TaskType.VERIFY_WORDS):
            return (Decision.IGNORE,)
        if not self.is_about_image:  # A page that could not be read has no text to approve.
            return (Decision.CORRECT, Decision.IGNORE)
        if self.type in (TaskType.APPROVE_DUPLICATE, TaskType.MARK_IGNORE):
            return (Decision.APPROVE, Decision.REJECT, Decision.IGNORE)
        return (Decision.APPROVE, Decision.CORRECT, Decision.IGNORE)


def page_correction_obstacle(*, is_manager: bool, has_graph: bool) -> str | None:
    """Return why a person may not type in the text of an unreadable page, or None if they may.

    Changing a document's text discards its knowledge graph. So if it has one, only a manager may do this.
    """
    if is_manager or not has_graph:
        return None
    return (
        "Typing in this page changes the document's text, which discards its knowledge graph. "
        "That needs the role MANAGER."
    )
