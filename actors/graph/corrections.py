"""Keeps the knowledge graph true to a text whose words have been corrected."""

from collections.abc import Sequence

from actors.graph import facts, runs
from domain.graph.states import AnalysisStatus
from storage.ledger.change import Change
from storage.models import Analysis, Document, Sentence


async def analyse_again(change: Change, document: Document, corrected: Sequence[Sentence]) -> None:
    """Withdraw what was found in these sentences, and have those that had been analysed analysed again."""
    analyses = Analysis.filter(sentence_id__in=[each.id for each in corrected])
    if not await analyses.exists():
        return
    for sentence in corrected:
        await facts.withdraw_findings(sentence)
    worded = analyses.filter(sentence_id__in=[each.id for each in corrected if each.text])
    await worded.exclude(state=AnalysisStatus.FAILED).update(outdated=True)
    for run in await runs.under_way(document_id=document.id):
        await runs.fail_sentences(change, run, analyses, "Its sentence was corrected.")
    await runs.start_on_corrected(change, document.id, document.generation)
