"""What each command does, from its arguments to a value for the CLI to print."""
