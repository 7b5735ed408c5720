"""The ladders: their ledgers of rated results, their ratings, and matchmaking."""
