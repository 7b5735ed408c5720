"""Backs up a whole site to one file, and restores it, whichever database and storage it has."""
