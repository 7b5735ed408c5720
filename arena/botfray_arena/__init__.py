"""The Django app that holds accounts, bots, matches, ladders, leagues and contests.

A function that changes something holds its own transaction and checks the user's permission, so
that pages, the API and the admin all behave alike.
"""
