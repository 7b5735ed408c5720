"""Infinity Deathmatch: TAG Raid, on a hex grid. The rules are in rules.md.

Each subpackage imports only from those before it: grid and dice, data, position, rules, views and
tactics, evaluation. Start reading at rules/sequence.py.
"""
