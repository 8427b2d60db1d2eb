import gc
import os
import shutil

import pytest
import structlog
from hypothesis import settings

from actors.runtime.pool.processes import CpuPool
from domain.errors import Unavailable
from engines.embedding import LocalEmbedder
from storage import database
from storage.database import wall
from tests.support.caching_pool import CachingPool
from tests.support.files import drawing, web_page
from tests.support.harness import open_leadline
from tests.support.saved_stores import SavedStores
from tests.support.servers import NO_WEAVIATE, cluster_settings, new_database, run_in_thread

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("warning"))


def pytest_collection_finish():
    gc.freeze()  # All that has been imported stays, and looking through it again and again is slow.
    gc.set_threshold(50_000)  # As the command does.


def pytest_addoption(parser):
    parser.addoption(
        "--cluster", action="store_true", help="Run every end-to-end test on the cluster's servers too."
    )


def pytest_generate_tests(metafunc):
    if "deployment" not in metafunc.fixturenames:
        return
    marked, cluster = (
        metafunc.definition.get_closest_marker,
        pytest.param("cluster", marks=pytest.mark.cluster),
    )
    if marked("cluster"):
        metafunc.parametrize("deployment", [cluster], indirect=True)
    elif marked("both_deployments") or (metafunc.config.getoption("cluster") and not marked("embedded")):
        metafunc.parametrize("deployment", ["embedded", cluster], indirect=True)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("LEADLINE_TEST_NO_SKIPS") and NO_WEAVIATE not in report.longrepr[-1]:
        report.outcome, report.longrepr = "failed", f"Skipping is not allowed here. {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def no_settings_of_the_developer(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith("LEADLINE_") and not name.startswith("LEADLINE_TEST_"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def cpu(tmp_path_factory):
    """Shared, so that the OCR model is loaded once."""
    own = tmp_path_factory.getbasetemp()
    # Each of xdist's workers has a folder inside that of the run.
    (results := (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "results").mkdir(exist_ok=True)
    pool = CpuPool(slots=2, seconds=120, megabytes=4096)
    yield CachingPool(pool, results)
    pool.close()


@pytest.fixture(scope="session")
def interactive_cpu():
    """Shared, so that no test waits for its subprocesses to start."""
    pool = CpuPool(slots=2, seconds=120, megabytes=4096)
    yield pool
    pool.close()


@pytest.fixture(scope="session")
def model():
    embedder = LocalEmbedder()
    try:
        embedder.download()
    except Unavailable as error:
        pytest.skip(str(error))
    return embedder


async def _migrate(location):
    async with database.connect(location):
        pass


@pytest.fixture(scope="session")
def empty_sqlite(tmp_path_factory):
    """To copy, which is quicker than migrating for each test."""
    run_in_thread(_migrate(path := tmp_path_factory.mktemp("tables") / "rows.sqlite"))
    return path


@pytest.fixture(scope="session")
def empty_postgres():
    with new_database() as url:
        run_in_thread(_migrate(url))
        yield url


@pytest.fixture
def deployment(request, tmp_path, empty_sqlite):
    """Its settings."""
    if getattr(request, "param", "embedded") == "embedded":
        # No test cuts the power, so none need wait for the disk.
        yield {"database_url": f"sqlite://{shutil.copy(empty_sqlite, tmp_path)}?synchronous=OFF"}
        return
    with new_database(like=request.getfixturevalue("empty_postgres")) as url:
        yield cluster_settings(url)


@pytest.fixture
def over_the_wall():
    with wall.lifted():
        yield


@pytest.fixture
async def idle(over_the_wall, deployment, tmp_path, cpu, interactive_cpu):
    """A store and a server, with no workers and no embedding model."""
    async with open_leadline(tmp_path / "data", cpu, interactive_cpu, **deployment) as leadline:
        yield leadline


@pytest.fixture
async def leadline(idle):
    async with idle.working():
        yield idle


@pytest.fixture(scope="session")
def saved_stores(tmp_path_factory):
    return SavedStores(tmp_path_factory)


@pytest.fixture
async def family(idle, saved_stores):
    """Three settled documents and no worker. The second's picture is the first's, and the third's nearly."""
    return await saved_stores.fill(idle, build_family)


async def build_family(idle):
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
