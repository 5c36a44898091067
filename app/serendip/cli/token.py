"""Commands for API tokens. They need no account."""

from typing import Annotated, cast

import typer

from serendip.cli.console import say

commands = typer.Typer()
_token = typer.Typer(help="Create, list and revoke API tokens.", no_args_is_help=True)
commands.add_typer(_token, name="token")

_SCOPES = "read, write, fieldwork, identities or accounts. Repeat it for several; the default is all."


@_token.command("create")
def create(
    name: Annotated[str, typer.Option(help="What it is for, as lists and the audit log will show.")] = "cli",
    scope: Annotated[list[str] | None, typer.Option(help=_SCOPES)] = None,
    study: Annotated[str | None, typer.Option(help="Limit it to this study.")] = None,
) -> None:
    """Print a new API token. It is not shown again."""
    from serendip.accounts.actor import ALL_SCOPES, OPERATOR, Scope
    from serendip.accounts.tokens import create_token
    from serendip.infra.site import open_site
    from serendip.studies.study import load_study

    site = open_site()
    scopes = frozenset(cast(list[Scope], scope)) if scope else ALL_SCOPES
    print(create_token(site, OPERATOR, name, scopes, None if study is None else load_study(site, study).id))


@_token.command("list")
def list_all() -> None:
    """Print each token's id, state, name, owner, scopes and study, separated by tabs."""
    from serendip.accounts.actor import OPERATOR
    from serendip.accounts.tokens import list_tokens
    from serendip.infra.site import open_site
    from serendip.studies.access import list_studies

    site = open_site()
    slugs = {None: "all studies"} | {study.id: study.slug for study in list_studies(site, OPERATOR)}
    for token in list_tokens(site, OPERATOR):
        state, reach = (
            "revoked" if token.revoked_at else "active",
            slugs.get(token.study_id, "a deleted study"),
        )
        print(token.id, state, token.name, token.owner or "operator", ",".join(token.scopes), reach, sep="\t")


@_token.command("revoke")
def revoke(
    token_id: Annotated[int, typer.Argument(metavar="ID", min=1, max=2**63 - 1, help="From `token list`.")],
) -> None:
    """Stop a token from working, at once and for good."""
    from serendip.accounts.actor import OPERATOR
    from serendip.accounts.tokens import revoke_token
    from serendip.infra.site import open_site

    revoke_token(open_site(), OPERATOR, token_id)
    say(f"Token {token_id} is revoked.")
