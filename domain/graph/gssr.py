"""The GSSR loop (generate, score, select, retry), which picks the best reply for one phase of an analysis.

A *variation* is one of several independent replies to the same prompt. Its *fidelity* is the share of its
items that pass the check against the sentence. A variation with low fidelity is *refined*: asked for again,
with feedback. If the variations of a *round* all agree, there is *consensus*. Otherwise they are scored, and
if all score poorly a new round is generated.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean
from typing import Generic, NamedTuple, Protocol, TypeVar

from domain.graph.findings import Finding
from domain.graph.rules import Rules

SCORER_TEMPERATURES = (0.0, 0.6)
_SAMPLING_TEMPERATURE = 0.6
_FIDELITY_WEIGHT = 0.4


class GraphAction(StrEnum):
    """A kind of move that advances the analysis of a sentence."""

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
    """An action that may be taken next in a phase."""

    action: GraphAction
    number: int | None = None
    """The number of the variation to generate or refine."""


class Attempt(Protocol):
    """One reply from the language model or the parser.

    It is either a variation, which is one of several independent answers to a prompt, or a correction of one.
    """

    @property
    def round(self) -> int:
        """The round of variations that the reply belongs to, from 0. Poor scores start a new round."""

    @property
    def number(self) -> int:
        """The variation's number within its round, from 1."""

    @property
    def attempt(self) -> int:
        """How many times the variation was sent back for correction before this reply, from 0."""

    @property
    def is_busy(self) -> bool:
        """Whether the reply is still being generated or scored."""

    @property
    def findings(self) -> Sequence[Finding] | None:
        """The findings that passed the check against the sentence. None if the reply could not be parsed."""

    @property
    def fidelity(self) -> float:
        """The share of the reply's items that passed the check against the sentence, from 0 to 1."""

    @property
    def scores(self) -> Sequence[int]:
        """The scoring model's marks from 1 to 100, one for each of `SCORER_TEMPERATURES`, or none yet."""


AttemptT = TypeVar("AttemptT", bound=Attempt)


def temperature(one: Attempt) -> float:
    """Return the LLM temperature at which to generate a variation.

    The very first variation is the model's likeliest answer, at 0. The rest are sampled, since agreement
    between identical runs would prove nothing.
    """
    return 0.0 if (one.round, one.number) == (0, 1) else _SAMPLING_TEMPERATURE


def finding_identities(one: Attempt) -> frozenset[tuple[object, ...]]:
    """Return the `identity` of each of a reply's findings as a set, for comparing two replies."""
    return frozenset(each.identity for each in one.findings or ())


def combined_score(one: Attempt) -> float:
    """Return a reply's overall quality, from 0 to 1: a weighted mean of its fidelity and its scores.

    A reply that has not been scored gets its fidelity alone.
    """
    if not one.scores:
        return one.fidelity
    return _FIDELITY_WEIGHT * one.fidelity + (1 - _FIDELITY_WEIGHT) * fmean(one.scores) / 100


@dataclass(frozen=True)
class Contest(Generic[AttemptT]):
    """The replies that compete in one phase of a sentence's analysis, and the rules for choosing one.

    `consensus` says whether the variations of the current round agree. It is None until that is checked.
    """

    rules: Rules
    tries: Sequence[AttemptT]
    consensus: bool | None

    @property
    def round(self) -> int:
        return max((each.round for each in self.tries), default=0)

    def passes(self, one: Attempt) -> bool:
        """Return whether a reply was parsed and reaches the fidelity threshold."""
        return one.findings is not None and one.fidelity >= self.rules.fidelity_score_threshold

    def latest(self) -> dict[int, AttemptT]:
        """Return the latest attempt at each variation of the current round, by variation number."""
        own = sorted((each for each in self.tries if each.round == self.round), key=lambda each: each.attempt)
        return {each.number: each for each in own}

    def to_score(self) -> list[AttemptT]:
        """Return the variations of the current round that are worth scoring, whether or not yet scored.

        These are the ones that reach the fidelity threshold. Of several with the same findings, only the
        first is returned.
        """
        distinct: dict[object, AttemptT] = {}
        for _, each in sorted(self.latest().items()):
            if self.passes(each):
                distinct.setdefault(finding_identities(each), each)
        return list(distinct.values())

    def agree(self) -> bool:
        """Return whether the current round's variations all have enough fidelity and the same findings."""
        latest = self.latest().values()
        return all(map(self.passes, latest)) and len(set(map(finding_identities, latest))) == 1

    def moves(self) -> list[Move]:
        """Return the actions that may be taken next in the phase. An automatic run takes the first.

        The list is empty while a reply is being generated or scored.
        """
        if any(each.is_busy for each in self.tries):
            return []
        if self.consensus is None:
            return self._generation_moves()
        candidates = [] if self.consensus else self.to_score()
        if any(not each.scores for each in candidates):
            return [Move(GraphAction.RUN_SCORER)]
        is_poor = candidates and not any(map(self._has_passing_score, candidates))
        if is_poor and self.round < self.rules.max_regeneration_attempts:
            return [Move(GraphAction.GENERATE_VARIATION, 1)]
        return [Move(GraphAction.COMPLETE_PHASE)]

    def winner(self) -> AttemptT | None:
        """Return the best reply, or None if no reply could be parsed.

        Replies of all rounds compete, unless the current round has consensus. A tie goes to the findings that
        most replies share.
        """
        candidates = self.latest().values() if self.consensus else self.tries
        readable = [each for each in candidates if each.findings is not None]
        in_order = sorted(readable, key=lambda each: (each.round, each.number, each.attempt))
        votes = Counter(finding_identities(each) for each in readable if self.passes(each))

        def rank(one: Attempt) -> tuple[float, ...]:
            quality = self.is_verified(one), self.passes(one), bool(one.scores)
            return *quality, combined_score(one), votes[finding_identities(one)]

        return max(in_order, key=rank, default=None)

    def is_verified(self, one: Attempt) -> bool:
        """Return whether a reply is trusted.

        Enough of its items must pass the check against the sentence, and either all the replies of the
        current round agree, or its mean score passes.
        """
        return self.passes(one) and (bool(self.consensus) or self._has_passing_score(one))

    def _has_passing_score(self, one: Attempt) -> bool:
        return bool(one.scores) and fmean(one.scores) >= self.rules.scorer_score_threshold

    def _generation_moves(self) -> list[Move]:
        """Return the moves that are possible while a round's variations are still being generated.

        Refining each variation of low fidelity comes first. The last move generates the next variation, or
        checks for consensus if the round is full.
        """
        latest = self.latest()
        refinements = [
            Move(GraphAction.REFINE_VARIATION, number)
            for number, each in sorted(latest.items())
            if not self.passes(each) and each.attempt < self.rules.max_refinement_attempts
        ]
        if len(latest) < self.rules.variations_per_phase:
            return [*refinements, Move(GraphAction.GENERATE_VARIATION, len(latest) + 1)]
        return [*refinements, Move(GraphAction.CHECK_CONSENSUS)]
