"""Cells, Hexagons, lines and maps."""
