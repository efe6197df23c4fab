"""What the app, the subcommands and the Python API share. Knows no driver and no screen."""
