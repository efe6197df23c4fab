"""Dialogs. Each one ends with a result, or with None when it is cancelled."""
