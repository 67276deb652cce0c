"""The scene that most contract and SDK tests run. `ContractWitness` says what its entities mean."""

BACKGROUND = (16, 32, 48, 255)
ORANGE = (255, 136, 0, 255)


def witness_scene(**keys):
    """On a view 100 pixels high, a unit is 10 pixels. The orange box is 2 units wide."""
    return {
        "format": 1,
        "name": "witness",
        "players": 2,
        "background": "#102030",
        "camera": {"height": 10},
        "physics": {"gravity": [0, 0]},
        "scripts": [{"use": "ContractWitness"}],
        "entities": [
            *({"name": name} for name in ("tape", "mark", "door", "dice")),
            {
                "name": "box",
                "position": [0, 3],
                "color": "#ff8800",
                "shape": {"kind": "box", "size": [2, 2]},
            },
        ],
        **keys,
    }
