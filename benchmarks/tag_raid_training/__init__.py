"""Trains the network of TAG Raid's `search`, from matches of `greedy` and then of its own."""
