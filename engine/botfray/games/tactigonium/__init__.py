"""Tactigonium: two hidden armies fight on a board that shrinks. The rules are in rules.md."""
