"""Who plays whom, and who is ahead, as pure functions of the field and the ties so far.

Start at `stage.py`. An entrant is an int, and a field lists its entrants from the first seed.
"""
