"""How the `search` house bot evaluates: exact odds for one Order, and a network for the rest."""
