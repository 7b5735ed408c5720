"""Understands projects as their tools lay them out.

`entries` finds a project's language and the file to run. The module of each language then works out
its recipe. None of them runs a project's own build scripts, and they only read its files.
"""
