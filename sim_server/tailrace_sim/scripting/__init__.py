"""Scripts: finding them, the handles that they are given, and those that ship with Tailrace."""
