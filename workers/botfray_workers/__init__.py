"""The Celery app, and the sandbox in which it plays uploaded bots."""
