"""A character with no gravity, as in a game seen from above: it slides alike in every direction."""

from tailrace_sim.physics.characters.mover import Hit, Mover, along

_SLIDES_MAX = 5


def glide(mover: Mover, velocity: complex, passes: int) -> tuple[complex, list[Hit]]:
    """One tick's move. Returns what is left of its velocity, and all that it met."""
    hits: list[Hit] = []
    left_s, wanted = mover.tick_s, velocity
    while velocity and len(hits) < _SLIDES_MAX:
        if (hit := mover.advance(velocity * left_s, passes)) is None:
            break
        mover.mark()
        mover.touch(hit)
        mover.shove(hit, velocity, -hit.normal)
        left_s *= 1 - hit.share
        # Along this surface, unless that leads back into an earlier one: then it is in a corner.
        velocity = wanted - hit.normal * min(along(wanted, hit.normal), 0)
        if along(wanted, hit.normal) >= 0 or any(
            along(velocity, earlier.normal) < -1e-9 * abs(wanted) for earlier in hits
        ):
            velocity = 0j
        hits.append(hit)
    return velocity, hits
