"""Signing up, logging in and resetting passwords, on top of django-allauth."""
