"""The client that bot authors install from the site: the engine and its plug-in games."""
