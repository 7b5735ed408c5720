"""A match's life: queued, claimed under a lease, and recorded exactly once."""
