"""Fields, and the update graphs that change them. `tailrace_scene.graphs` has checked them all."""
