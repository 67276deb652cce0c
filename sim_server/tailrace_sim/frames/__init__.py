"""Getting frames drawn: the links to render workers, and each viewer's stream."""
