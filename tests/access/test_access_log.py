"""Every change of access is in a hash chain, which `verify` checks and an administrator reads."""

import asyncio
import re
import shutil
from functools import partial

import pytest

from actors.access import log, tokens
from domain.access.roles import Principal, Role
from storage.models import AccessEvent, AccessLog, Corpus, Grant, Token
from tests.released.make_store import HERE
from tests.support.command import Command
from tests.support.harness import open_leadline

OWNER = Principal("cli:owner", admin=True)


async def entries():
    return await AccessEvent.all().order_by("seq").values_list("change", "token", "corpus", "role", "actor")


@pytest.mark.both_deployments
async def test_changes_that_are_made_together_form_one_chain(idle):
    roles = {"a": Role.VIEWER, "b": Role.REVIEWER}
    await asyncio.gather(*(tokens.create(f"holder {number}", roles) for number in range(4)))
    await asyncio.gather(
        *(tokens.revoke("holder 0") for _ in range(2)),
        *(tokens.grant(idle.services, OWNER, "holder 1", corpus, None) for corpus in roles),
    )
    assert await AccessEvent.filter(token__startswith="holder").count() == 4 * 3 + 1 + 2
    assert await log.faults() == await idle.faults("a") == await idle.faults("b") == []


@pytest.mark.both_deployments
async def test_verify_finds_access_that_was_changed_behind_the_log(idle):
    await tokens.create("leaver", {"default": Role.VIEWER})
    await tokens.create("reader", {"default": Role.VIEWER})
    await tokens.create("spare", {}, admin=True)
    await tokens.revoke("leaver")
    assert await log.faults() == []
    reader, made = await Token.get(name="reader"), (await Corpus.get()).created_at
    last = AccessEvent.filter(seq=(await AccessLog.get()).head_seq)
    damages = {
        "'leaver' is in use": lambda: Token.filter(name="leaver").update(revoked_at=None),
        "'reader' has other roles": lambda: Grant.filter(token_id=reader.id).update(role=Role.MANAGER),
        "'leaver' has other roles": lambda: Token.filter(name="leaver").update(admin=True),
        "'reader' has another secret": lambda: Token.filter(name="reader").update(secret_hash="1" * 64),
        "'forged' was made with no entry": lambda: Token.create(
            name="forged", secret_hash="2" * 64, admin=True, created_at=made
        ),
        "'spare' has been removed": lambda: Token.filter(name="spare").delete(),
        "Entry 1 has been altered": lambda: AccessEvent.filter(seq=1).update(actor="someone"),
        "Entries 2 to 2 are missing": lambda: AccessEvent.filter(seq=2).delete(),
        "not its recorded head": last.delete,
        "head has been removed": lambda: AccessLog.all().delete(),
    }
    for words, damage in damages.items():
        assert words not in " ".join(await log.faults())
        await damage()
        assert words in " ".join(await log.faults())


@pytest.mark.both_deployments
async def test_an_administrator_reads_who_changed_what_and_a_corpus_has_its_own_part(idle):
    token = await tokens.create("leaver", {"default": Role.MANAGER}, by=OWNER)
    assert (await idle.error("{ accessEvents { totalCount } }", token))[0] == "FORBIDDEN"
    await idle.ask(
        'mutation { grantRole(corpus: "default", to: "leaver", role: VIEWER) { errors { code } } }'
    )
    await tokens.revoke("leaver", by=OWNER)
    data = await idle.ask("""{
      accessEvents { nodes { change token corpus role actor } }
      auditEvents { nodes { action actor } } }""")
    assert [tuple(each.values()) for each in data["accessEvents"]["nodes"]] == [
        ("ADMIN_TOKEN_SET", "admin", None, "ADMIN", "leadline"),
        ("TOKEN_CREATED", "leaver", None, None, "cli:owner"),
        ("ROLE_GRANTED", "leaver", "default", "MANAGER", "cli:owner"),
        ("ROLE_GRANTED", "leaver", "default", "VIEWER", "admin"),
        ("TOKEN_REVOKED", "leaver", None, None, "cli:owner"),
    ]
    assert [tuple(each.values()) for each in data["auditEvents"]["nodes"]] == [
        ("TOKEN_CREATED", "cli:owner"),
        ("GRANTED", "cli:owner"),
        ("GRANTED", "admin"),
        ("TOKEN_REVOKED", "cli:owner"),
    ]


@pytest.mark.slow
async def test_the_commands_show_the_log_and_fail_on_a_revocation_that_was_undone(idle, deployment, tmp_path):
    command = partial(asyncio.to_thread, Command(tmp_path, **deployment))
    await command("token", "create", "chief", "--admin")
    await command("token", "revoke", "chief")
    listed = (await command("token", "log")).stdout
    assert re.search(r"TOKEN_REVOKED +chief +cli:", listed)
    assert "in the chain of the access log" in (await command("verify", "--head", listed.split()[-1])).stdout
    await Token.all().update(revoked_at=None)
    assert "'chief' is in use, and the log says otherwise" in (await command("verify", status=1)).stdout


@pytest.mark.slow
async def test_an_upgrade_enters_the_tokens_that_a_store_has(over_the_wall, tmp_path, cpu):
    shutil.unpack_archive(HERE / "format-1.zip", tmp_path)
    async with open_leadline(tmp_path / "data", cpu):
        assert (await entries())[:2] == [
            ("TOKEN_CREATED", "reader", None, None, None),
            ("ROLE_GRANTED", "reader", "default", "VIEWER", None),
        ]
        await tokens.revoke("reader")
        assert await log.faults() == []
