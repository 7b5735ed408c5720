"""The statistics that say whether one bot is stronger than another, locally and on a site."""
