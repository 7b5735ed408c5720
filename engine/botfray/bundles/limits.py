"""How large an upload may be."""

MEGABYTE = 2**20

MAX_PACKED_BYTES = 128 * MEGABYTE
MAX_UNPACKED_BYTES = 512 * MEGABYTE
MAX_FILES = 5_000
MAX_FOLDERS = 5_000
# Counts what is left out too: a virtual environment easily holds tens of thousands of files.
MAX_MEMBERS = 100_000
MAX_DEPTH = 20
MAX_PATH_LENGTH = 1_000
# An archive's list of what it holds.
MAX_LISTING_BYTES = 32 * MEGABYTE

SUMMARY = (
    f"{MAX_PACKED_BYTES // MEGABYTE} MB packed, {MAX_UNPACKED_BYTES // MEGABYTE} MB unpacked, "
    f"{MAX_FILES:,} files"
)
