"""The bounds on who players are, and on what is kept for them."""

PLAYER_NAME_LENGTH_MAX = 32
USER_LENGTH_MAX = 128
SAVED_BYTES_MAX = 64 * 1024  # for one user and one scene: the keys, and the values as JSON
SAVED_KEYS_MAX = 256
LEADERBOARDS_MAX = 32  # in one scene
SCORES_SHOWN_MAX = 100
SCORES_KEPT_MAX = 100_000  # on one board; the worst make way
POSTS_PER_TICK_MAX = 256
SCORE_MAX = 2**53  # up to which a double holds every whole number
