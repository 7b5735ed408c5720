"""Builds a bot's files with its runtime, and turns the result into a player for the referee."""
