"""Remote bots dial the gateway, and the worker that holds a match reaches them through it."""
