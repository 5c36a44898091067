"""Commands for the dashboard's accounts."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from serendip.cli.console import say

if TYPE_CHECKING:
    from serendip.accounts.people import Account
    from serendip.infra.site import Site

commands = typer.Typer()
_account = typer.Typer(help="Create and list dashboard accounts, and reset a password.", no_args_is_help=True)
commands.add_typer(_account, name="account")

Email = Annotated[str, typer.Argument(help="The address that the person signs in with.")]
FromInput = Annotated[
    bool, typer.Option("--password-stdin", help="Read the password from standard input, and print no link.")
]


@_account.command("create")
def create(
    email: Email,
    admin: Annotated[
        bool, typer.Option("--admin", help="An administrator. The first one always is.")
    ] = False,
    password_stdin: FromInput = False,
) -> None:
    """Create an account, and print a one-time link at which to choose its password."""
    from serendip.accounts.actor import OPERATOR
    from serendip.accounts.passwords import hash_password
    from serendip.accounts.people import create_account
    from serendip.infra.site import open_site

    site = open_site()
    password_hash = hash_password(_read_password(), email) if password_stdin else None
    account = create_account(site, OPERATOR, email, is_admin=admin, password_hash=password_hash)
    say(f"Created {account.email}{', an administrator' if account.is_admin else ''}.")
    if not password_stdin:
        _print_link(site, account)


@_account.command("list")
def list_all() -> None:
    """Print each account's address, role and state, separated by tabs."""
    from serendip.accounts.actor import OPERATOR
    from serendip.accounts.people import list_accounts
    from serendip.infra.site import open_site

    for account in list_accounts(open_site(), OPERATOR):
        role = "administrator" if account.is_admin else "member"
        print(account.email, role, "active" if account.has_password else "no password yet", sep="\t")


@_account.command("reset-password")
def reset_password(
    email: Email,
    password_stdin: FromInput = False,
    keep_tokens: Annotated[
        bool, typer.Option("--keep-tokens", help="For a password that was only forgotten.")
    ] = False,
) -> None:
    """End an account's sessions and API tokens, and print a one-time link for a new password."""
    from serendip.accounts.actor import OPERATOR
    from serendip.accounts.people import find_account
    from serendip.accounts.sign_in import set_password
    from serendip.infra.site import open_site

    site = open_site()
    account = find_account(site, email)
    if password_stdin:
        set_password(site, OPERATOR, account, _read_password(), keep_tokens)
        say(f"The password of {account.email} is changed.")
    else:
        _print_link(site, account, keep_tokens)
    if not keep_tokens:
        say("Any API tokens of this account are revoked.")


def _read_password() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


def _print_link(site: "Site", account: "Account", keep_tokens: bool = False) -> None:
    from serendip.accounts.actor import OPERATOR
    from serendip.accounts.sign_in import LINK_LIFETIME, issue_password_link

    where = "" if site.settings.public_url else " on your server"
    say(f"Open this{where} within {LINK_LIFETIME.days} days to choose the password:")
    print(site.link(issue_password_link(site, OPERATOR, account.id, keep_tokens)))
