"""What a scene is: its model, its readers and its pure maths.

`model/` holds the checked, frozen description of a scene, and `readers/` makes one from a file.
The other modules are maths that the sim server, the workers and the client must agree on.
Nothing here is public: programs use the `tailrace` package.
"""

__all__: list[str] = []
