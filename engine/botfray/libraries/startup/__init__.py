"""A folder that goes first on a bot's PYTHONPATH, so that Python runs its `sitecustomize`."""
