"""Where tests find things in Redis."""


def session_key(session_id, name):
    return f"tailrace:{{session.{session_id}}}:{name}"
