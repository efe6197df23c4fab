"""Finding out why a connection does not work, and what a real database does."""
