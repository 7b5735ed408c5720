"""Plays one match: starts the bots, serves them over gRPC, keeps the clocks and the replay."""
