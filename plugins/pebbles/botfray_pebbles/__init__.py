"""Pebbles: take one to three from the heap. Whoever takes the last one wins."""
