"""One module per command. A command is registered by being defined here."""
