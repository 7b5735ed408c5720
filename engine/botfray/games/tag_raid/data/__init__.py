"""The data pack: its model, and the tables built from it."""
