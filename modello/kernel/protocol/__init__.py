"""What passes between a front end and its worker: typed queries and their results, as plain data."""
