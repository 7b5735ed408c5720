"""Tells people what has happened: one outbox feeds the site's notices, mail and webhooks.

Start at `outbox.publish`, which writes deliveries, and `sending`, with which a worker sends them.
"""
