"""Commands that make material, or cut it with a tool."""
