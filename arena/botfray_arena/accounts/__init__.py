"""Users and teams, their API tokens and invitations, and what staff may do."""
