"""The `sov-seg` command: one module for each subcommand."""
