"""What happens after a key: the questions asked and the calls made. Imported at first use."""
