import ssl
from urllib.parse import urlsplit

import pytest

from domain.errors import Unavailable
from storage import database
from storage.database.postgres import Server
from tests.support.command import Command
from tests.support.servers import new_database


@pytest.fixture
def url(empty_postgres):
    with new_database(like=empty_postgres) as made:
        yield made


async def value_of(expression):
    _, ((value,),) = await database.connection().execute_query(f"SELECT {expression}")
    return value


@pytest.mark.cluster
async def test_a_url_as_libpq_takes_it_connects(url):
    query = "connect_timeout=10&channel_binding=prefer&keepalives=1&application_name=a%20b&maxsize=3"
    async with database.connect(f"{url}?{query}"):
        assert await value_of("current_setting('application_name')") == "a b"
        assert database.connection()._pool.get_max_size() == 3


@pytest.mark.cluster
@pytest.mark.parametrize("at", ["%40", "@"])
async def test_a_user_name_may_hold_an_at_sign(url, at):
    name = f"{urlsplit(url).path[1:]}@firm"
    async with database.connect(url):
        await database.connection().execute_script(f'CREATE ROLE "{name}" SUPERUSER LOGIN')
    async with database.connect(url.replace("leadline@", f"{name.replace('@', at)}:p{at}ss@")):
        assert await value_of("current_user") == name


@pytest.mark.cluster
@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("connect_timeout=soon", "connect_timeout must be a whole number"),
        ("sslmode=always", "must be one of"),
        (
            "sslmode=verify-ca&sslrootcert=absent.crt",
            "sslrootcert names a file that is not there: absent.crt",
        ),
        ("channel_binding=require", "rejected SSL upgrade"),
        ("colour=blue", 'unrecognized configuration parameter "colour"'),
    ],
)
async def test_a_url_that_cannot_work_names_the_cause(url, query, cause):
    with pytest.raises(Unavailable, match=cause):
        async with database.connect(f"{url}?{query}"):
            pass


@pytest.mark.cluster
def test_the_command_takes_a_url_with_several_hosts(url, tmp_path):
    address = urlsplit(url).netloc.partition("@")[2]
    command = Command(
        tmp_path, database_url=url.replace(address, f"{address},{address}") + "?connect_timeout=5"
    )
    assert "Corpus default" in command("status").stdout


@pytest.mark.parametrize("query", ["sslmode=require&channel_binding=require", "sslrootcert=system"])
def test_where_channel_binding_is_required_the_servers_certificate_is_checked(query):
    server = Server.at(f"postgresql://user:secret@host/rows?{query}", idle_seconds=5)
    context = server.arguments["ssl"]
    assert (context.verify_mode, context.check_hostname) == (ssl.CERT_REQUIRED, True)
    assert "secret" not in repr(server)
