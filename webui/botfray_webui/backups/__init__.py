"""A whole site in one file, whichever database and storage it has."""
