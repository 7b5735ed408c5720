"""The statistics that say how strong bots are, locally and on a site."""
