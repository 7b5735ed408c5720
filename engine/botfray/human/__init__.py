"""A person in a seat: their turns, hints from a house bot, and the terminal and local browser."""
