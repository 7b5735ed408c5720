"""The Celery app that builds and plays uploaded bots, and the gateway for remote ones."""
