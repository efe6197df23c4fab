"""What is kept on this computer: the config file, passwords and drafts."""
