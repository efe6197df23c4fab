"""Local mode: conversations in SQLite, answered by a model on this machine or at a URL."""
