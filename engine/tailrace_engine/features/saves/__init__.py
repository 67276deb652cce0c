"""Who the players are, their saved data, and leaderboards. The host does the storing."""
