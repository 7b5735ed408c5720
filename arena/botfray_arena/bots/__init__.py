"""A bot's life: upload, trial, the ladder, and leaving it."""
