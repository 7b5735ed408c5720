"""The data of a match in progress. The functions that change it are in `rules`."""
