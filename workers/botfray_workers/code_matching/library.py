"""Loads copydetect's hashing and winnowing, without the rest of its package.

The package's own `__init__` imports matplotlib for an HTML report that we do not use. That takes
seconds, and writes a cache of fonts to the home folder, which may be read-only.
"""

import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec

if "copydetect" not in sys.modules and (_spec := find_spec("copydetect")):
    sys.modules["copydetect"] = module_from_spec(_spec)

_utils = import_module("copydetect.utils")
hashed_kgrams, winnow = _utils.hashed_kgrams, _utils.winnow
