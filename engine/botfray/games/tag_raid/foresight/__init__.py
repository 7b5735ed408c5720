"""How the house bot `search` judges: exact odds for one Order, and a learned view of the rest."""
