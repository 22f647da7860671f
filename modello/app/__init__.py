"""The desktop app. `launch.run` starts it."""
