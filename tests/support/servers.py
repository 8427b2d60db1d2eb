"""Gives each test a store of its own on the cluster's servers, which `.ci/servers` starts."""

import asyncio
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import asyncpg
import pytest

NO_WEAVIATE = "no package registry has the Weaviate server: run one, and set LEADLINE_TEST_WEAVIATE_URL"


def setting(name):
    """Return the variable `LEADLINE_TEST_<name>`, or skip the test if it is not set."""
    if value := os.environ.get(f"LEADLINE_TEST_{name}"):
        return value
    pytest.skip(NO_WEAVIATE if name == "WEAVIATE_URL" else f"needs LEADLINE_TEST_{name}: see .ci/servers")


def bucket_url():
    """Return the URL of a new, unused prefix in the test bucket."""
    return setting("S3_URL").replace("?", f"/{uuid4().hex}?")


def cluster_settings(database_url):
    """Return the settings of a store on the test servers. Without Weaviate, it uses the embedded index."""
    settings = {"database_url": database_url, "broker_url": setting("RABBITMQ_URL"), "blob_url": bucket_url()}
    if weaviate := os.environ.get("LEADLINE_TEST_WEAVIATE_URL"):
        settings["index_url"] = weaviate
    return settings


@contextmanager
def new_database(like="/template1"):
    """Create a PostgreSQL database as a copy of the one at `like`, yield its URL, and then drop it."""
    server, name = setting("POSTGRES_URL"), f"test_{uuid4().hex}"
    run_in_thread(_execute(server, f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]}"))
    yield f"{server.rpartition('/')[0]}/{name}"
    run_in_thread(_execute(server, f"DROP DATABASE {name} WITH (FORCE)"))


def run_in_thread(coroutine):
    """Run a coroutine to completion in another thread, so that the test's event loop is not disturbed."""
    with ThreadPoolExecutor() as thread:
        thread.submit(asyncio.run, coroutine).result()


def restart(name):
    """Restart the named test server."""
    subprocess.run(
        [Path(__file__).parents[2] / ".ci" / "servers", "restart", setting("SERVERS"), name], check=True
    )


async def _execute(server, statement):
    connection = await asyncpg.connect(server)
    await connection.execute(statement)
    await connection.close()
