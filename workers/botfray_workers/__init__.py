"""The Celery app that builds and plays uploaded bots, and the gateway for remote ones.

Start at `tasks.play_matches`, which claims matches, and `attempts.play_attempt`, which plays one.
"""
