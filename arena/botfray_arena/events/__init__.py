"""Tells people what has happened: one outbox feeds the site's notices, mail and webhooks."""
