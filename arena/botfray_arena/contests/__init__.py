"""Contests: events with their own members, teams, bots, ladder, leagues and deadline.

    editing        create a contest, change its settings, and delete it
    announcements  post them, and take them down
    members        join and leave, and what organisers do with people and teams
    roster_files   read a roster as a spreadsheet saved it
    rosters        bring a contest's members into line with one
    deadlines      extensions, reminders, and the end of a hidden ladder
    grades         a row for each student
    sources        every graded version's source, as one zip
    similarity     the report on which teams' code is alike

`accounts.teams` has the teams, `leagues` the leagues and gauntlets, and `models.visibility` the
rule of who sees what. Every change to a contest is made under the lock of its row.
"""
