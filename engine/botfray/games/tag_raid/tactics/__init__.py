"""How the house bots value fights and routes. `greedy` uses nothing else."""
