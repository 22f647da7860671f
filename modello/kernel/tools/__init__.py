"""The 17 operations that every front end offers. `catalog.call` runs one."""
