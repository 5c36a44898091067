"""Tamper-proof tokens and keyed digests, all from the installation's one secret."""

import hashlib
import hmac
import secrets
from functools import cache
from pathlib import Path
from typing import Any

from itsdangerous import BadData, URLSafeSerializer

from serendip.errors import SerendipError
from serendip.infra.files import whole_file


class ForgedError(SerendipError):
    """The token was changed, cut short, or made elsewhere."""


def load_secret(path: Path) -> bytes:
    if not path.exists():
        with whole_file(path, replace=False) as partial:
            partial.touch(mode=0o600)
            partial.write_text(secrets.token_hex(32))
    secret = path.read_bytes().strip()
    if len(secret) < 32:
        raise SerendipError(f"The secret in {path} is damaged. Restore it from a backup.")
    return secret


class Signer:
    """`purpose` keeps a token made for one use from being accepted for another. Signed is not secret."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret

    def sign(self, purpose: str, payload: Any) -> str:
        return _serializer(self._secret, purpose).dumps(payload)

    def verify(self, purpose: str, token: str) -> Any:
        try:
            return _serializer(self._secret, purpose).loads(token)
        except BadData as error:
            raise ForgedError("This link is not valid. It may have been changed or cut short.") from error

    def digest(self, purpose: str, text: str) -> str:
        """64 hex digits that stand for the text, and that nobody without the secret can compute."""
        return hmac.digest(self._secret, f"{purpose}\0{text}".encode(), "sha256").hex()


@cache
def _serializer(secret: bytes, purpose: str) -> URLSafeSerializer:
    return URLSafeSerializer(secret, salt=purpose, signer_kwargs={"digest_method": hashlib.sha256})
