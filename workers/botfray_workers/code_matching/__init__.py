"""Finds the code that bots have in common. It knows nothing of Django or the database.

__main__   the process in which `similarity` runs all this, under limits
pairs      ranks the pairs of bots, and finds their matching passages
library    what is used of copydetect
tokens     reduces source to what stays when it is renamed and laid out anew
"""

OUT_OF_MEMORY = 3  # the process's exit status
