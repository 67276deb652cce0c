"""What an operator can tune about sessions. The command line gives these their help."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SessionSettings:
    sessions_max: int = 1000
    expire_after_s: float = 3600
    history_s: float = 600
    lease_s: float = 1.5
    seat_hold_s: float = 30
    script_timeout_s: float = 3
    hang_timeout_s: float = 30
