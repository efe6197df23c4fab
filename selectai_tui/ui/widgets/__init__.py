"""Widgets take data and send messages up; none of them calls a backend."""
