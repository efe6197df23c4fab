"""The screens for searching, cleaning up, keeping and exporting history."""
