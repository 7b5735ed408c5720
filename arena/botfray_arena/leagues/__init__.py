"""Leagues, from their founding to their champions. `formats` decides who plays whom.

Every change to a league, its entrants or its seasons happens under the lock of the league's row.
"""
