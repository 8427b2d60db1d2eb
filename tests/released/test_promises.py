"""What worked with a release goes on working: its schema, and its stores."""

import json
import shutil
from uuid import UUID

import pytest
from graphql import build_schema, find_breaking_changes

from actors.charts.commands import ChartRequest
from graphql_schema.schema import schema
from storage.database import formats
from tests.released.make_store import HERE, rows_in
from tests.support.harness import open_leadline


def test_no_change_breaks_a_client_of_the_released_schema():
    released = build_schema((HERE / "schema.graphql").read_text())
    assert [change.description for change in find_breaking_changes(released, build_schema(str(schema)))] == []


@pytest.mark.parametrize("number", range(1, len(formats.known_migrations()) + 1))
async def test_a_store_of_each_format_opens_whole(number, over_the_wall, tmp_path, cpu):
    shutil.unpack_archive(HERE / f"format-{number}.zip", tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text())
    async with open_leadline(tmp_path / "data", cpu) as leadline:
        assert await leadline.faults() == []
        assert await leadline.ask(expected["query"]) == expected["answer"]
        listed = (await leadline.ask("{ documents { nodes { outdated } } }"))["documents"]["nodes"]
        assert {each["outdated"] for each in listed} == {number < 4}
        rows = rows_in(tmp_path / "data" / "leadline.sqlite")
        assert [table for table, count in expected["rows"].items() if rows.get(table, 0) < count] == []
        assert await leadline.search('"suits a fern"')
        files = await leadline.ask(
            "{ documents { nodes { url images { nodes { url } } } } charts { nodes { url } } }"
        )
        owners = [*files["charts"]["nodes"], *files["documents"]["nodes"]]
        owners += [image for each in files["documents"]["nodes"] for image in each["images"]["nodes"]]
        assert {(await leadline.http.get(each["url"])).status_code for each in owners} == {200}


def test_a_charts_idempotency_key_is_matched_as_the_release_stored_it():
    patent, reference = UUID(int=1), UUID(int=2)
    assert ChartRequest([reference], [1, 3], "Guttag").digest_for(patent) == (
        "0914a47cfb1b2b14599b321c724f2ebf4ad2c70017f29c1784b79817bfef9a09"
    )
