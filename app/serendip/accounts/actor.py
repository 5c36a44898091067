"""Who is acting: a signed-in researcher, a token, or the operator at the command line."""

from dataclasses import dataclass
from typing import Literal, get_args

from serendip.errors import ForbiddenError

Scope = Literal["read", "write", "fieldwork", "identities", "accounts"]
"""`fieldwork` is what a shop or an app needs: invitations, events and the headless survey.
`identities` adds shop and panel ids to exports. `accounts` manages people and tokens."""

ALL_SCOPES: frozenset[Scope] = frozenset(get_args(Scope))


@dataclass(frozen=True)
class Actor:
    name: str
    account_id: int | None = None
    is_admin: bool = False
    """Reaches every study and dataset, and manages accounts."""
    scopes: frozenset[Scope] = ALL_SCOPES
    only_study_id: int | None = None
    """Set for a token that was limited to one study. It reaches nothing else, datasets included."""

    def require(self, scope: Scope) -> None:
        if scope not in self.scopes:
            raise ForbiddenError(f"This token lacks the scope '{scope}'.")

    def require_beyond_study(self, scope: Scope) -> None:
        """For whatever is not part of an existing study: datasets, new studies, accounts."""
        self.require(scope)
        if self.only_study_id is not None:
            raise ForbiddenError("This token is limited to one study.")

    def require_admin(self) -> None:
        self.require_beyond_study("accounts")
        if not self.is_admin:
            raise ForbiddenError("Only an administrator can do this.")


OPERATOR = Actor("command line", is_admin=True)
