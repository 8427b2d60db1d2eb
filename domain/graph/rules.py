"""The settings of the GSSR loop (generate, score, select, retry), and their valid ranges."""

from dataclasses import dataclass, fields

from domain.errors import ErrorCode, Refusal
from domain.work import MAX_TRIES

_RANGES = {
    "max_concurrent_sentences": (1, 1000),
    "variations_per_phase": (1, 10),
    "max_refinement_attempts": (0, 10),
    "scorer_score_threshold": (0, 100),
    "fidelity_score_threshold": (0, 1),
    "max_regeneration_attempts": (0, 10),
}


@dataclass(frozen=True, slots=True)
class Rules:
    """The limits and thresholds of a graph run. A value outside its range is refused."""

    max_concurrent_sentences: int = 1
    variations_per_phase: int = 3
    max_refinement_attempts: int = 3
    scorer_score_threshold: float = 70
    fidelity_score_threshold: float = 0.8
    max_regeneration_attempts: int = 3

    def __post_init__(self) -> None:
        for field in fields(self):
            least, most = _RANGES[field.name]
            if not least <= getattr(self, field.name) <= most:
                raise Refusal(ErrorCode.INVALID, f"{field.name} must be from {least} to {most}.")

    @property
    def most_calls_in_phase(self) -> int:
        """The most LLM calls that one phase can make, with every refinement, regeneration and retry."""
        in_round = self.variations_per_phase * (1 + self.max_refinement_attempts + 2 * MAX_TRIES)
        return in_round * (1 + self.max_regeneration_attempts)
