"""How `master` plans an Order. Read `planner.py` first, and `evaluator.py` for what it aims at."""
