"""A bot's files: reading them as people really pack them, and storing them in one clean form."""
