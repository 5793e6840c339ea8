"""The command: argument handling only."""
