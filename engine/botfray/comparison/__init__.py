"""Whether one bot is stronger than another, worked out the same way locally and on a site."""
