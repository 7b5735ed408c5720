"""Converts a match into what bots and people read, and an observation back into a position."""
