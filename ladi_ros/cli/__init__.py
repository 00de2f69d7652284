"""The ladi command: one module for each subcommand."""
