"""What one session of a scene is given as it starts: its parameters."""
