"""Trains the network of TAG Raid's `master`: to imitate `search`'s, and then by self-play."""
