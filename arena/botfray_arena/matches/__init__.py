"""The queue of matches, and what can be read of them. `attempts` plays them."""
