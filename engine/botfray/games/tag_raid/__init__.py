"""Infinity Deathmatch: TAG Raid, on a hex grid. docs/games/tag-raid.md has the rules."""
