"""The command line: argument parsing, file reading and printing.

A subcommand imports the library only when it runs, so that --help is quick.
"""

from .app import main

__all__ = ["main"]
