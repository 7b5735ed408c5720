"""Tactigonium: two hidden armies on a board that shrinks. See docs/games/tactigonium.md."""
