"""Declares the arguments and help of `token`, `corpus` and `designate`."""

from typing import Annotated

import typer

from api.cli.core import panels
from api.cli.core.options import CorpusFilter, DataDir, DocumentName, Reason

app = typer.Typer()

token_app = typer.Typer(help="Create, list and revoke access tokens, and grant roles.", no_args_is_help=True)
corpus_app = typer.Typer(
    help="Create and list corpora, one for each matter, and set their rules for AI models.",
    no_args_is_help=True,
)


@token_app.command("create")
def create_token(
    name: Annotated[str, typer.Argument(help="The token's holder, as the audit trail will name them.")],
    grants: Annotated[
        list[str] | None,
        typer.Option(
            "--grant",
            metavar="CORPUS=ROLE",
            help="A role in one corpus: VIEWER, REVIEWER or MANAGER. May be repeated.",
        ),
    ] = None,
    admin: Annotated[
        bool, typer.Option("--admin", help="Give the token every role in every corpus.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Create an access token and print it. It cannot be shown again."""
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
        list[str],
        typer.Argument(
            metavar="CORPUS=ROLE...",
            help="A corpus and its new role: VIEWER, REVIEWER, MANAGER, or none to remove it.",
        ),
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
    """Revoke a token. Its file URLs and open subscriptions stop working too."""
    from api.cli.access import tokens
    from api.cli.core.runner import run

    run(lambda store: tokens.revoke(store, name), data_dir=data_dir)


@token_app.command("log")
def access_log(data_dir: DataDir = None) -> None:
    """Print the access log: who created or revoked each token and role, and when."""
    from api.cli.access import tokens
    from api.cli.core.runner import run

    run(tokens.log, must_exist=True, data_dir=data_dir)


@corpus_app.command("create")
def create_corpus(
    name: Annotated[str, typer.Argument(help="The new corpus's name, such as that of its matter.")],
    data_dir: DataDir = None,
) -> None:
    """Create an empty corpus."""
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
    name: Annotated[str, typer.Argument(help="The corpus's name. It is created if it does not exist.")],
    outside_models: Annotated[
        bool | None,
        typer.Option(
            help="Whether its documents may be sent to outside (non-local) models.", show_default=False
        ),
    ] = None,
    designated_to_outside_models: Annotated[
        bool | None,
        typer.Option(
            help="Whether its designated (confidential) documents may be sent to outside models too.",
            show_default=False,
        ),
    ] = None,
    budget_usd: Annotated[
        str | None,
        typer.Option(metavar="USD|none", help="Pause model calls once they have cost this many dollars."),
    ] = None,
    budget_tokens: Annotated[
        str | None,
        typer.Option(metavar="N|none", help="Pause model calls once they have used this many tokens."),
    ] = None,
    price: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MODEL=IN,OUT|none",
            help="A model's price, in dollars per million input and output tokens. May be repeated.",
        ),
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Set whether a corpus may use outside models, its budget for model calls, and the models' prices."""
    from api.cli.access import corpora
    from api.cli.core.runner import run

    permissions = {
        "outside_models": outside_models,
        "designated_to_outside_models": designated_to_outside_models,
    }
    run(
        lambda store: corpora.configure(store, name, permissions, budget_usd, budget_tokens, price or []),
        data_dir=data_dir,
    )


@app.command(rich_help_panel=panels.ACCESS)
def designate(
    document: DocumentName,
    reason: Reason,
    clear: Annotated[
        bool, typer.Option("--clear", help="Mark it as not designated, whatever its confidentiality legends.")
    ] = False,
    reset: Annotated[
        bool, typer.Option("--reset", help="Let its confidentiality legends decide again.")
    ] = False,
    corpus: CorpusFilter = None,
    data_dir: DataDir = None,
) -> None:
    """Mark a document as confidential, to keep it from outside models.

    It is still sent to them if its corpus is set to --designated-to-outside-models.
    """
    if clear and reset:
        raise typer.BadParameter("Give --clear or --reset, not both.")
    from api.cli.access import corpora
    from api.cli.core.runner import run

    run(
        lambda store: corpora.designate(store, document, corpus, None if reset else not clear, reason),
        must_exist=True,
        data_dir=data_dir,
    )
