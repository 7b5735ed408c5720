"""The `search` house bot: one algorithm here, and a small guide in each game's search.py."""
