"""Administrators add and remove colleagues here."""

from fastapi import APIRouter, Request
from starlette.responses import Response

from serendip.accounts import people
from serendip.accounts.actor import Actor
from serendip.accounts.sign_in import LINK_LIFETIME, issue_password_link
from serendip.infra.site import Site
from serendip.web.admin.deps import ActorDep, Posted
from serendip.web.admin.forms import blame, text
from serendip.web.admin.pages import attempt, redirect, render
from serendip.web.common import RowId, SiteDep, full_url

router = APIRouter(prefix="/people")


@router.get("")
def people_page(request: Request, site: SiteDep, actor: ActorDep) -> Response:
    return render(request, "admin/access/people.html", accounts=people.list_accounts(site, actor))


@router.post("")
def add_colleague(request: Request, site: SiteDep, actor: ActorDep, form: Posted) -> Response:
    def add() -> Response:
        with blame("email"):
            account = people.create_account(site, actor, text(form, "email"), is_admin="is_admin" in form)
        return _link_page(request, site, actor, account.id)

    return attempt(request, add, lambda: people_page(request, site, actor))


@router.post("/{account_id}/link")
def reset_password(request: Request, site: SiteDep, actor: ActorDep, account_id: RowId) -> Response:
    return _link_page(request, site, actor, account_id)


@router.post("/{account_id}/role")
def change_role(
    request: Request, site: SiteDep, actor: ActorDep, account_id: RowId, form: Posted
) -> Response:
    def change() -> Response:
        account = people.set_admin(site, actor, account_id, text(form, "role") == "administrator")
        message = f"{account.email} is {'now' if account.is_admin else 'no longer'} an administrator."
        return redirect(request, "/admin" if account_id == actor.account_id else "/admin/people", message)

    return attempt(request, change, lambda: people_page(request, site, actor))


@router.post("/{account_id}/remove")
def remove_colleague(request: Request, site: SiteDep, actor: ActorDep, account_id: RowId) -> Response:
    def remove() -> Response:
        account = people.remove_account(site, actor, account_id)
        return redirect(request, "/admin/people", f"The account of {account.email} is removed.")

    return attempt(request, remove, lambda: people_page(request, site, actor))


def _link_page(request: Request, site: Site, actor: Actor, account_id: int) -> Response:
    link = full_url(site, request, issue_password_link(site, actor, account_id))
    with site.db.read() as connection:
        account = people.account_by_id(connection, account_id)
    return render(request, "admin/access/link.html", account=account, link=link, days=LINK_LIFETIME.days)
