"""An installation with something on every page of the dashboard, and where those pages are."""

from serendip.accounts.actor import OPERATOR
from serendip.accounts.people import create_account
from serendip.accounts.sign_in import issue_password_link
from serendip.accounts.tokens import create_token
from serendip.design.document import revise
from serendip.design.fieldwork import Schedule
from serendip.design.paper import paper_design
from serendip.jobs.running import run_now
from serendip.participation.panels import prolific
from serendip.studies import readiness
from serendip.studies.drafts import create_study
from serendip.studies.lifecycle import launch, set_schedule
from serendip.studies.team import set_member
from tests.support.researcher import account
from tests.support.shop import small_dataset

EDITOR_PAGES = {
    "basics": "",
    "arms": "/arms",
    "arm": "/arms/edit?name=ser_cf",
    "new-arm": "/arms/edit",
    "card": "/card",
    "questions": "/questions",
    "rating": "/questions/edit?name=cei_1",
    "choice": "/questions/edit?name=gender",
    "number": "/questions/edit?name=age",
    "new-page": "/questions/edit?kind=text&page=",
    "attention": "/questions/edit?kind=attention",
    "page": "/questions/page?name=cei",
    "scales": "/scales",
    "scale": "/scales/edit?name=curiosity",
    "combine": "/scales/edit",
    "new-scale": "/scales/new",
    "model": "/model",
    "analysis": "/analysis",
    "consent": "/consent",
    "recruiting": "/recruiting",
    "file": "/file",
}


def furnish(site, title="Serendipity and satisfaction"):
    """The pages by name. The study `draft` is checked, and `live` is open."""
    me = account(site).actor
    small_dataset(site, actor=me, pictures=True)
    paper = paper_design(title)
    design = revise(
        paper,
        ethics=paper.ethics.model_dump() | {"lottery": "Three vouchers."},
        recruiting={"panel": prolific("C0DE"), "embed_origins": ["https://shop.example.com"]},
    )
    for slug in ("draft", "live"):
        study = set_schedule(
            site, me, create_study(site, me, slug, "shop", design), Schedule(target_size=1500)
        )
        run_now(site, readiness.request_check(site, me, study), readiness.HANDLERS)
    live = launch(site, me, study)
    colleague = create_account(site, OPERATOR, "colleague@example.org")
    set_member(site, me, live, colleague.email, "editor")
    create_token(site, me, "Shop backend", frozenset(["fieldwork"]), live.id)
    return {
        "studies": "/admin",
        "new-study": "/admin/new-study",
        "account": "/admin/account",
        "people": "/admin/people",
        "tokens": "/admin/tokens",
        "audit": "/admin/audit",
        "welcome": issue_password_link(site, OPERATOR, colleague.id),
        **{name: f"/admin/studies/draft/design{path}" for name, path in EDITOR_PAGES.items()},
        "remove": "/admin/studies/draft/design/remove?kind=page&name=cei",
        "guide": "/admin/studies/draft",
        "preview": "/admin/studies/draft/preview",
        "launch": "/admin/studies/draft/launch",
        "frozen": "/admin/studies/live/design/arms",
        "plan": "/admin/studies/live/launch",
        "recruit": "/admin/studies/live/recruit",
        "team": "/admin/studies/live/team",
        "study-audit": "/admin/studies/live/team/audit",
        "settings": "/admin/studies/live/settings",
        "winners": "/admin/studies/live/settings/lottery",
    }
