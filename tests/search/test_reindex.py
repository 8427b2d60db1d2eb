import asyncio
from dataclasses import replace

import pytest

from actors.runtime.embedders import Embedders
from actors.runtime.services import automatic_cause
from actors.search import reindex as search_reindex
from api.settings import Settings
from api.wiring import open_store
from domain.errors import Refusal, Unavailable
from engines.remote_embedding import RemoteEmbedder
from storage.models import Corpus, Work
from tests.support.files import prose
from tests.support.provider import scripted_model

SEARCH = "query($words: String!) { searchNotice search(query: $words) { text matchedBy } }"


class InThreads:
    """Spares each subprocess the seconds that LiteLLM takes to load."""

    def __init__(self, pool):
        self.slots, self._pool, self.before_embedding = pool.slots, pool, None

    async def run(self, function, *arguments):
        if function.__name__ != "embed":
            return await self._pool.run(function, *arguments)
        if self.before_embedding:
            await self.before_embedding()
        return await asyncio.to_thread(function, *arguments)


@pytest.fixture
async def provider(idle, cpu):
    """It embeds with the model `old` at first."""

    def named(name):
        return RemoteEmbedder(replace(provider.model, name=name.removeprefix("litellm:")))

    async with scripted_model() as provider:
        idle.services.embedders.__init__(named("openai/old"), named)
        idle.services = replace(idle.services, cpu=InThreads(cpu))
        provider.with_new_model = replace(idle.services, embedders=Embedders(named("openai/new"), named))
        yield provider


async def reindex(services):
    corpus = await Corpus.get(name="default")
    await search_reindex.rebuild(
        services, corpus.id, automatic_cause(), await search_reindex.space_for(services, corpus)
    )


@pytest.mark.both_deployments
@pytest.mark.slow
async def test_search_and_ingestion_go_on_while_the_model_is_changed(idle, provider):
    async def meanwhile():
        idle.services.cpu.before_embedding = None
        await idle.worked_through({"late.txt": b"An escapement came late."})
        during.extend([await idle.ask(SEARCH, words=words) for words in ("valve", "escapement")])

    await idle.worked_through({"a.txt": prose("valve", 3)})
    assert max(map(len, provider.embedded)) <= 512 * 2.5, "a long chunk is sent in windows"
    with pytest.raises(Unavailable, match=r"made with litellm:openai/old.*run `leadline reindex`"):
        await provider.with_new_model.embedders.check_setting()

    during, corpus = [], await Corpus.get(name="default")
    space = await search_reindex.space_for(provider.with_new_model, corpus)
    idle.services.cpu.before_embedding = meanwhile
    await search_reindex.rebuild(provider.with_new_model, corpus.id, automatic_cause(), space)

    after = [await idle.ask(SEARCH, words=words) for words in ("valve", "escapement")]
    assert [each["search"][0]["matchedBy"] for each in (during[1], after[1])] == [["KEYWORD", "VECTOR"]] * 2
    assert [each["search"][0]["text"] for each in during] == [each["search"][0]["text"] for each in after]
    assert (await Corpus.get(name="default")).space == ("litellm:openai/new", 16)
    assert (await idle.faults(), await idle.services.index.document_ids(corpus.edition)) == ([], set())


async def test_vectors_of_another_length_are_refused_with_the_remedy(idle, provider):
    await idle.worked_through({"a.txt": prose("valve")})
    provider.dimensions = 8
    remedy = "gives vectors of 8 dimensions, but the index holds 16. Run `leadline reindex`."
    assert remedy in (await idle.error(SEARCH, words="valve"))[1]
    assert (await idle.worked_through({"b.txt": prose("cam")}))["b.txt"]["state"] == "READY"
    assert remedy in (await Work.get()).waiting_for
    await reindex(idle.services)
    assert ["KEYWORD", "VECTOR"] in [
        hit["matchedBy"] for hit in (await idle.ask(SEARCH, words="the cam"))["search"]
    ]
    assert await idle.faults() == []


async def test_a_corpus_that_forbids_outside_models_sends_neither_text_nor_queries(idle, provider):
    await idle.ask("mutation { configureCorpus(outsideModels: false) { errors { code } } }")
    await idle.worked_through({"a.txt": prose("valve")})
    found = await idle.ask(SEARCH, words="valve")
    assert (len(found["search"]), "forbids outside models" in found["searchNotice"]) == (1, True)
    with pytest.raises(Refusal, match="forbids outside models"):
        await reindex(idle.services)
    assert provider.embedded == []


async def test_one_providers_key_is_never_sent_to_another(tmp_path):
    async with open_store(
        Settings(data_dir=tmp_path, embedding_model="litellm:cohere/new", embedding_key="k")
    ) as services:
        embedder = services.embedders.of(Corpus(embedding_model="litellm:openai/old"))
    assert not embedder.is_present()
    with pytest.raises(Unavailable, match="not those of litellm:openai/old"):
        embedder.download()
