"""The chat pane, which renders only the lines in view."""
