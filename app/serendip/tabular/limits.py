"""How much a file may hold. docs/files.md states the same figures."""

MIB = 2**20

MAX_FILE_BYTES = 4096 * MIB
MAX_RESPONSE_BYTES = 256 * MIB
