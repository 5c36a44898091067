"""Which passwords are accepted, and how they are stored. Hashing is slow: keep it off the event loop."""

from pwdlib import PasswordHash

from serendip.errors import SerendipError

MIN_LENGTH = 12
MAX_LENGTH = 256
_JUDGED_LENGTH = 64  # the estimate's cost grows steeply, and a longer password is no weaker than its start
_LEAST_SCORE = 3  # of 4: about a hundred million guesses

_ARGON2 = PasswordHash.recommended()


class WeakPasswordError(SerendipError):
    """The password breaks a rule."""


def hash_password(password: str, email: str) -> str:
    """The hash of a new password, if it is long enough and not one that people commonly choose."""
    from zxcvbn import zxcvbn

    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise WeakPasswordError(f"A password needs {MIN_LENGTH} to {MAX_LENGTH} characters.")
    context = ["serendip", "serendipity", email, *email.split("@")]
    if zxcvbn(password[:_JUDGED_LENGTH], context)["score"] < _LEAST_SCORE:
        raise WeakPasswordError("This password is too easy to guess. Try a few unrelated words.")
    return _ARGON2.hash(password)


def matches(password: str, stored_hash: str | None) -> bool:
    if stored_hash is None:
        _ARGON2.hash(password)  # as slow as a real check, so that time does not tell which accounts exist
        return False
    return _ARGON2.verify(password, stored_hash)
