"""Tactical Tech, by Tektite Games: mine, build and research, then destroy the other Commands.

The rules are in rules.md.
"""
