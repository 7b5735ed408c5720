"""The mathematics of ratings and pairing. Pure functions, with no Django."""
