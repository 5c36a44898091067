"""How much a file may hold. docs/files.md states the same figures."""

from serendip.errors import TooLargeError

MIB = 2**20

MAX_FILE_BYTES = 4096 * MIB
MAX_RESPONSE_BYTES = 256 * MIB
MAX_ROWS = 120_000_000
MAX_RESPONSE_ROWS = 1_000_000
MAX_COLUMNS = 2000
MAX_LINE_CHARACTERS = MIB
MAX_ZIP_MEMBERS = 10_000

# Workbooks and SPSS files are loaded whole.
MAX_LOADED_BYTES = 512 * MIB
MAX_LOADED_CELLS = 20_000_000

# Real tables shrink 3 to 30 times. Small ones may shrink by any amount.
MAX_COMPRESSION = 200
ANY_COMPRESSION_BYTES = 64 * MIB


def check(file: object, amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise TooLargeError(f"{file} is past the limit of {limit:,} {what}.")


def check_size(file: object, size: int, limit: int) -> None:
    check(file, -(-size // MIB), limit // MIB, "MiB")


def check_unpacked(file: object, unpacked: int, packed: int, limit: int) -> None:
    if unpacked > max(ANY_COMPRESSION_BYTES, MAX_COMPRESSION * packed):
        raise TooLargeError(
            f"{file} unpacks to more than {MAX_COMPRESSION} times its size, which is the limit."
        )
    check(file, -(-unpacked // MIB), limit // MIB, "MiB when unpacked")
