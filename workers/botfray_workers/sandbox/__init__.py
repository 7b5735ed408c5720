"""Runs strangers' code in bubblewrap: no network, no secrets, and bounded resources."""
