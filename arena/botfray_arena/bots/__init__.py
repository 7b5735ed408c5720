"""Bots and their versions: uploads, trials, ladder entries, challenges and comparisons."""
