"""Puts a local bot through what one seat saw in a recorded match."""
