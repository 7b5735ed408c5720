"""How large an upload may be."""

MEGABYTE = 2**20

MAX_PACKED_BYTES = 128 * MEGABYTE
MAX_UNPACKED_BYTES = 512 * MEGABYTE
MAX_FILES = 5_000
MAX_FOLDERS = 5_000
# This counts the files that are left out too, and a virtual environment easily holds tens of
# thousands.
MAX_MEMBERS = 100_000
# This counts the folders that build tools left too.
MAX_LISTED_FOLDERS = 25_000
MAX_NESTED_ARCHIVES = 2
MAX_DEPTH = 20
MAX_PATH_LENGTH = 1_000
# The size of an archive's list of its files.
MAX_LISTING_BYTES = 32 * MEGABYTE

SUMMARY = (
    f"{MAX_PACKED_BYTES // MEGABYTE} MB packed, {MAX_UNPACKED_BYTES // MEGABYTE} MB unpacked, "
    f"{MAX_FILES:,} files"
)
