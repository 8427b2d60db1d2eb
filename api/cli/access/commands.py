"""The arguments of `token`, `corpus` and `designate`."""

from typing import Annotated

import typer

from api.cli.core.options import DataDir, DocumentName, EveryCorpus, Reason

app = typer.Typer()

token_app = typer.Typer(help="Make, list and revoke access tokens, and grant roles.", no_args_is_help=True)
corpus_app = typer.Typer(help="Make and list corpora, and set their rules for models.", no_args_is_help=True)


@token_app.command("create")
def create_token(
    name: Annotated[str, typer.Argument(help="Its holder, as the audit trail will name them.")],
    grants: Annotated[
        list[str] | None,
        typer.Option("--grant", metavar="CORPUS=ROLE", help="VIEWER, REVIEWER or MANAGER. May be repeated."),
    ] = None,
    admin: Annotated[bool, typer.Option("--admin", help="Every role in every corpus.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Make a token and print it. It cannot be shown again."""
    from api.cli.access import tokens
    from api.cli.core.runner import run

    run(lambda store: tokens.create(store, name, grants or [], admin), data_dir=data_dir)


@token_app.command("list")
def list_tokens(data_dir: DataDir = None) -> None:
    """List tokens and their roles."""
    from api.cli.access import tokens
    from api.cli.core.runner import run

    run(tokens.list_all, data_dir=data_dir)


@token_app.command("grant")
def grant_role(
    name: Annotated[str, typer.Argument(help="The token's name.")],
    grants: Annotated[
        list[str], typer.Argument(metavar="CORPUS=ROLE...", help="VIEWER, REVIEWER, MANAGER or none.")
    ],
    data_dir: DataDir = None,
) -> None:
    """Change a token's roles."""
    from api.cli.access import tokens
    from api.cli.core.runner import run

    run(lambda store: tokens.grant(store, name, grants), data_dir=data_dir)


@token_app.command("revoke")
def revoke_token(
    name: Annotated[str, typer.Argument(help="The token's name.")], data_dir: DataDir = None
) -> None:
    """End a token, with its file URLs and open subscriptions."""
    from api.cli.access import tokens
    from api.cli.core.runner import run

    run(lambda store: tokens.revoke(store, name), data_dir=data_dir)


@token_app.command("log")
def access_log(data_dir: DataDir = None) -> None:
    """List every change of access: who made or revoked each token and role, and when."""
    from api.cli.access import tokens
    from api.cli.core.runner import run

    run(tokens.log, must_exist=True, data_dir=data_dir)


@corpus_app.command("create")
def create_corpus(
    name: Annotated[str, typer.Argument(help="One for each matter.")], data_dir: DataDir = None
) -> None:
    """Make an empty corpus."""
    from api.cli.access import corpora
    from api.cli.core.runner import run

    run(lambda store: corpora.create(store, name), data_dir=data_dir)


@corpus_app.command("list")
def list_corpora(data_dir: DataDir = None) -> None:
    """List corpora, with what each has spent on models."""
    from api.cli.access import corpora
    from api.cli.core.runner import run

    run(corpora.list_all, data_dir=data_dir)


@corpus_app.command("set")
def set_corpus(
    name: Annotated[str, typer.Argument(help="The corpus. It is made if it is new.")],
    outside_models: Annotated[
        bool | None,
        typer.Option(help="Whether it may be sent to a model that is not local.", show_default=False),
    ] = None,
    designated_to_outside_models: Annotated[
        bool | None,
        typer.Option(help="Whether its designated documents may be sent to one too.", show_default=False),
    ] = None,
    budget_usd: Annotated[
        str | None, typer.Option(metavar="USD|none", help="Pause model calls at this cost.")
    ] = None,
    budget_tokens: Annotated[
        str | None, typer.Option(metavar="N|none", help="Or at this many tokens.")
    ] = None,
    price: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MODEL=IN,OUT|none", help="A model's dollars for a million input and output tokens."
        ),
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Set a corpus's rules for models."""
    from api.cli.access import corpora
    from api.cli.core.runner import run

    leave = {"outside_models": outside_models, "designated_to_outside_models": designated_to_outside_models}
    run(
        lambda store: corpora.configure(store, name, leave, budget_usd, budget_tokens, price or []),
        data_dir=data_dir,
    )


@app.command()
def designate(
    document: DocumentName,
    reason: Reason,
    clear: Annotated[bool, typer.Option("--clear", help="Say that it is not, whatever its legends.")] = False,
    reset: Annotated[bool, typer.Option("--reset", help="Leave it to its legends again.")] = False,
    corpus: EveryCorpus = None,
    data_dir: DataDir = None,
) -> None:
    """Say that a document is designated, so that it goes to no outside model."""
    if clear and reset:
        raise typer.BadParameter("Give --clear or --reset, not both.")
    from api.cli.access import corpora
    from api.cli.core.runner import run

    run(
        lambda store: corpora.designate(store, document, corpus, None if reset else not clear, reason),
        must_exist=True,
        data_dir=data_dir,
    )
