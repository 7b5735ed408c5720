"""Works out who plays whom, and who is ahead, by pure functions of the field and the ties so far.

An entrant is an int here, and a field lists its entrants in order of seed. Read in this order:

    config       the settings of a league: its stages, schedule and entry rules
    ties         one meeting of entrants, and how a series of matches decides it
    round_robin, swiss, brackets, heats, gauntlet
                 the pairing of each format
    stages       the pairing of any stage, its groups, and who qualifies for the next
    standings    the ranking of a group, with its tie-breaks
    divisions    promotion and relegation
"""
