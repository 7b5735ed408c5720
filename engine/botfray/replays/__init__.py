"""Writes, reads and verifies replay files. replay.proto gives the format."""
