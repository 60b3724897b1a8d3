"""The application: the board, experiments, the language server and the command line."""
