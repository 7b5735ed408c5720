"""What every game is built from: its definition, setup, state, chance and data pack."""
