"""The Python libraries that a bot asks for: read from its files, locked by hash and installed.

Read `requirements`, then `installing`. `provided` says what every bot has without asking.
"""

MAX_LIBRARIES_MB = 1024
