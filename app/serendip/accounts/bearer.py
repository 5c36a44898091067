"""Secrets whose holder is let in: sessions, tokens and one-time links. Only their hashes are stored."""

import hashlib
import secrets


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def hash_of(secret: str) -> str:
    """A fast hash is enough, since nobody can guess 256 random bits."""
    return hashlib.sha256(secret.encode()).hexdigest()
