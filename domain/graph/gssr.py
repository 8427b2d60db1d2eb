"""Generate, score, select, retry: what may be done next in a phase, and which variation wins."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean
from typing import Generic, NamedTuple, Protocol, TypeVar

from domain.graph.findings import Finding
from domain.graph.rules import Rules

SCORER_TEMPERATURES = (0.0, 0.6)
_SAMPLING = 0.6
_FIDELITY_WEIGHT = 0.4


class GraphAction(StrEnum):
    NEXT_SENTENCE = "NEXT_SENTENCE"
    START_PHASE = "START_PHASE"
    REFINE_VARIATION = "REFINE_VARIATION"
    GENERATE_VARIATION = "GENERATE_VARIATION"
    CHECK_CONSENSUS = "CHECK_CONSENSUS"
    RUN_SCORER = "RUN_SCORER"
    COMPLETE_PHASE = "COMPLETE_PHASE"
    NEXT_PHASE = "NEXT_PHASE"
    COMPLETE_SENTENCE = "COMPLETE_SENTENCE"


class Move(NamedTuple):
    action: GraphAction
    number: int | None = None
    """Of the variation to generate or refine."""


class Try(Protocol):
    """One reply: a variation, or a refinement of one."""

    @property
    def round(self) -> int:
        """0, and one more for each regeneration."""

    @property
    def number(self) -> int: ...

    @property
    def attempt(self) -> int:
        """0, and one more for each refinement."""

    @property
    def is_busy(self) -> bool:
        """It is being generated or scored."""

    @property
    def findings(self) -> Sequence[Finding] | None:
        """None if the reply could not be read."""

    @property
    def fidelity(self) -> float: ...

    @property
    def scores(self) -> Sequence[int]:
        """One for each temperature, or none."""


Tried = TypeVar("Tried", bound=Try)


def temperature(one: Try) -> float:
    """Agreement means something only between samples. The very first is the model's likeliest answer."""
    return 0.0 if (one.round, one.number) == (0, 1) else _SAMPLING


def gist(one: Try) -> frozenset[tuple[object, ...]]:
    """Findings are spans, so order and case have no part in this."""
    return frozenset(each.identity for each in one.findings or ())


def combined_score(one: Try) -> float:
    """From 0 to 1. With no scorer, it is the fidelity."""
    if not one.scores:
        return one.fidelity
    return _FIDELITY_WEIGHT * one.fidelity + (1 - _FIDELITY_WEIGHT) * fmean(one.scores) / 100


@dataclass(frozen=True)
class Contest(Generic[Tried]):
    """A phase's variations. `consensus` is None until it has been checked in this round."""

    rules: Rules
    tries: Sequence[Tried]
    consensus: bool | None

    @property
    def round(self) -> int:
        return max((each.round for each in self.tries), default=0)

    def passes(self, one: Try) -> bool:
        return one.findings is not None and one.fidelity >= self.rules.fidelity_score_threshold

    def latest(self) -> dict[int, Tried]:
        """By number: the last try at each variation of this round."""
        own = sorted((each for each in self.tries if each.round == self.round), key=lambda each: each.attempt)
        return {each.number: each for each in own}

    def to_score(self) -> list[Tried]:
        """Those that say the same need only one score between them."""
        distinct: dict[object, Tried] = {}
        for _, each in sorted(self.latest().items()):
            if self.passes(each):
                distinct.setdefault(gist(each), each)
        return list(distinct.values())

    def agree(self) -> bool:
        latest = self.latest().values()
        return all(map(self.passes, latest)) and len(set(map(gist, latest))) == 1

    def moves(self) -> list[Move]:
        """The first is what a whole-document run does. Empty while a model is at work."""
        if any(each.is_busy for each in self.tries):
            return []
        if self.consensus is None:
            return self._while_generating()
        candidates = [] if self.consensus else self.to_score()
        if any(not each.scores for each in candidates):
            return [Move(GraphAction.RUN_SCORER)]
        is_poor = candidates and not any(map(self._convinces, candidates))
        if is_poor and self.round < self.rules.max_regeneration_attempts:
            return [Move(GraphAction.GENERATE_VARIATION, 1)]
        return [Move(GraphAction.COMPLETE_PHASE)]

    def winner(self) -> Tried | None:
        """Of all rounds, unless this one agrees. Of equals, what most say. None if no reply was read."""
        field = self.latest().values() if self.consensus else self.tries
        readable = [each for each in field if each.findings is not None]
        in_order = sorted(readable, key=lambda each: (each.round, each.number, each.attempt))
        votes = Counter(gist(each) for each in readable if self.passes(each))

        def merit(one: Try) -> tuple[float, ...]:
            standing = self.is_verified(one), self.passes(one), bool(one.scores)
            return *standing, combined_score(one), votes[gist(one)]

        return max(in_order, key=merit, default=None)

    def is_verified(self, one: Try) -> bool:
        """It is faithful to the sentence, and either all variations agree or the scorer is convinced."""
        return self.passes(one) and (bool(self.consensus) or self._convinces(one))

    def _convinces(self, one: Try) -> bool:
        return bool(one.scores) and fmean(one.scores) >= self.rules.scorer_score_threshold

    def _while_generating(self) -> list[Move]:
        latest = self.latest()
        refinements = [
            Move(GraphAction.REFINE_VARIATION, number)
            for number, each in sorted(latest.items())
            if not self.passes(each) and each.attempt < self.rules.max_refinement_attempts
        ]
        if len(latest) < self.rules.variations_per_phase:
            return [*refinements, Move(GraphAction.GENERATE_VARIATION, len(latest) + 1)]
        return [*refinements, Move(GraphAction.CHECK_CONSENSUS)]
