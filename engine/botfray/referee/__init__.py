"""Plays matches: starts the bots, serves them over gRPC, and keeps the clocks and the replay.

Start at `match.play_match`. `driver` steps the rules, `seat` judges one bot, and `pool` holds the
bots' processes.
"""
