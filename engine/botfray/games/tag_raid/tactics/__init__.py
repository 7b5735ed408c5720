"""How the house bot `greedy` judges fights and routes."""
