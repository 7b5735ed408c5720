"""Accounts, bots, matches and ladders. Each verb holds its own transaction and permission check."""
