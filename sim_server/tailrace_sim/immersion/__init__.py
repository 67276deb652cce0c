"""Bodies in flows: what each flow feels of them, and what they feel of it."""
