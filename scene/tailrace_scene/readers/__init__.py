"""From files to the scene model. Readers run on the author's machine, never on a server's disk."""
