"""Runs leagues in the database, with the settings and pairings that `formats` defines.

What users do:

    editing      create a league, and change its settings
    entrants     enter or invite a bot
    actions      start, pause or cancel a league, and withdraw or disqualify a bot
    corrections  void a match, or reinstate a bot
    permissions  who may do these things, and the operator's caps
    audit        the public log of what was done

What a league does by itself, in the tick:

    scheduling   plans each start, and opens a season when its entry closes
    seasons      freezes versions, draws a season, and stores its champion and promotions
    contestants  enters the chosen bot of each of a contest's teams
    play         draws ties, queues their matches and decides them
    announcing   publishes the results of rounds, and champions
    gauntlets    grades a team alone after its extension, and shows a gauntlet's seeds at its end

What pages and the API read:

    standings    the tables and placings of a season
    results      the archive, faults, and exports as CSV and iCalendar

Every change to a league, its entrants or its seasons is made under the lock of the league's row.
"""
