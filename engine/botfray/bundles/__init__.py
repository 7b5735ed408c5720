"""Reads a bot's upload as people really pack it, and turns it into one clean, checked form.

Start at `bundle.open_bundle`. Building and running the result is the job of `botfray.builds`.
"""
