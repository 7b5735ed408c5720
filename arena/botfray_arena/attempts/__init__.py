"""A worker's attempt at a match: claiming it, building its bots and recording its result.

A result judges trials, benches bots and moves ratings, so this package stands above `matches`,
`bots` and `ladders`.
"""
