"""The `master` house bot: Monte Carlo tree search with a learned policy, on a fast model."""
