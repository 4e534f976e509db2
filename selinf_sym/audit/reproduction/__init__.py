"""The tables and figures of Bolotskikh (2016), recomputed and set beside what was printed."""

from .run import NAMES, Reproduction, reproduce

__all__ = ["NAMES", "Reproduction", "reproduce"]
