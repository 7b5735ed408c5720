"""Offers the games of OpenSpiel, by Google DeepMind, as Botfray games."""
