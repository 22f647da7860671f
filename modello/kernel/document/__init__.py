"""The command log and what is written in it: plain data, with no geometry."""
