from typing import Annotated

import typer

from serendip.cli.console import say
from serendip.cli.naming import Slug, open_study
from serendip.errors import SerendipError

commands = typer.Typer()


@commands.command("invite")
def invite_users(
    study: Slug,
    user: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A user's id in the shop. Repeats.")
    ] = None,
    count: Annotated[
        int, typer.Option(min=0, metavar="N", help="Users of the log who have not taken part, at random.")
    ] = 0,
    days: Annotated[float, typer.Option(help="How long the links last.")] = 30,
    ids: Annotated[bool, typer.Option("--ids", help="Put the user's id and a tab before each link.")] = False,
) -> None:
    """Print one personal link per line."""
    if not user and not count:
        raise SerendipError("Say whom to invite, with --user ID or --count N.")

    from serendip.accounts.actor import OPERATOR
    from serendip.participation.invitations import MAX_INVITATIONS, Invitee, invite, users_of_log

    site, found = open_study(study)
    named = user or []
    sampled = users_of_log(site, found, count + len(named)) if count else []
    sampled = [user_id for user_id in sampled if user_id not in named][:count]
    if len(sampled) < count:
        say(f"The log has only {len(sampled):,} users who have not taken part.")
    invitees = [Invitee(user_id) for user_id in (*named, *sampled)]
    for first in range(0, len(invitees), MAX_INVITATIONS):
        for invitation in invite(site, OPERATOR, found, invitees[first : first + MAX_INVITATIONS], days=days):
            link = site.link(invitation.path)
            print(f"{invitation.user_id}\t{link}" if ids else link)
