"""The 17 operations that every front end offers. `dispatch.call` runs one."""
