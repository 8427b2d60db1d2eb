import pytest

from tests.support.files import drawing, web_page


@pytest.fixture
async def family(idle):
    """Three settled documents and no worker. The second's picture is the first's, and the third's nearly."""
    pictures = {"valve": drawing(1), "cam": drawing(1), "pin": drawing(1, 1)}
    documents = await idle.worked_through(
        {f"{topic}.html": web_page(topic, each) for topic, each in pictures.items()}
    )
    assert [each["images"][0]["state"] for each in documents.values()] == [
        "READY",
        "DUPLICATE_LINKED",
        "BLOCKED",
    ]
    return list(documents.values())
