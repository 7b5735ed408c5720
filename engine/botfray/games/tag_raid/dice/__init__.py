"""Rolls, damage and their exact odds, as pure functions."""
