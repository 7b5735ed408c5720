"""Keeps the ledger of rated results, the ratings that follow from it, and the ladders busy."""
