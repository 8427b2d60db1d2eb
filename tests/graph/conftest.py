import os

import pytest

from tests.support.graphs import SENTENCE, faithful_reply
from tests.support.harness import open_leadline
from tests.support.provider import scripted_model


@pytest.fixture
async def provider():
    async with scripted_model() as provider:
        provider.usual = faithful_reply
        yield provider


@pytest.fixture
async def idle(over_the_wall, deployment, tmp_path, cpu, interactive_cpu, provider):
    """With the scripted model as its language model."""
    models = {
        "graph_model": provider.model.name,
        "model_url": provider.model.url,
        "model_key": provider.model.key,
    }
    parser = os.environ.get("LEADLINE_TEST_PARSER_MODEL")
    async with open_leadline(
        tmp_path / "data", cpu, interactive_cpu, **deployment, **models, model_seconds=3, parser_model=parser
    ) as leadline:
        yield leadline


@pytest.fixture
async def document(idle, saved_stores):
    return await saved_stores.fill(idle, build_document)


async def build_document(idle):
    return (await idle.worked_through({"a.txt": SENTENCE.encode()}))["a.txt"]
