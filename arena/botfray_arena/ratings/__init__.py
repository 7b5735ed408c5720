"""The mathematics of ratings and pairing, as pure functions that do not use Django."""
