"""Real services, and other things that tests are built from."""
