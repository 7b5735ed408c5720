"""How `master` plans a turn. Read `turns.py` first, and `evaluator.py` for what it aims at."""
