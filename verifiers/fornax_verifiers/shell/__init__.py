"""What a shell command does, read from its syntax tree."""
