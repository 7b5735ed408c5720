"""Matches in which a person takes a seat against a bot. They are unrated, and take no slot."""
