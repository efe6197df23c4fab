"""Text, Markdown and code as styled lines, for the app and the subcommands alike."""
