"""Random scenes that the tests, the long benchmark and Box2D all run."""
