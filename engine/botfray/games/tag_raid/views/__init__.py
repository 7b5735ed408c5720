"""A match as bots and people see it, and the way back from an observation."""
