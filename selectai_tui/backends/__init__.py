"""The places where conversations live."""
