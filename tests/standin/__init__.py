"""A stand-in for a database with Select AI, speaking Oracle's wire protocol on loopback.

`StandIn` in `standin.py` is the whole interface; docs/testing.md says what it proves.
"""

from tests.standin.standin import StandIn

__all__ = ["StandIn"]
