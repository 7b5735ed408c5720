"""Compiles the rules with mypyc. pyproject.toml describes the rest of the package.

If they cannot be compiled, the installation goes on, and the same source runs as plain Python.
"""

import sys
from pathlib import Path

from setuptools import setup

sys.path.insert(0, str(Path(__file__).resolve().parent / "engine"))

from botfray.compiling import BuildRules, placeholder

setup(ext_modules=[placeholder()], cmdclass={"build_ext": BuildRules})
