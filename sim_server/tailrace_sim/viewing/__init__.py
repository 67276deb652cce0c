"""The players: what they hold, and the cameras and screens that they see the world through."""
