"""What outlives a session: players' saved data, and leaderboards."""
