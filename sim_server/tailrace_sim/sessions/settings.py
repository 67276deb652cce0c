"""What an operator can tune on a sim server. The command line gives these their help."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class SimSettings:
    sessions_max: int = 1000
    load_max: float = 0.9
    """0 is no limit."""
    tick_max_ms: float = 1500
    expire_after_s: float = 3600
    keep_played: bool = False
    history_s: float = 600
    journal_mib: float = 32
    lease_s: float = 1.5
    seat_hold_s: float = 30
    script_timeout_s: float = 3
    hang_timeout_s: float = 30
    preview_max_s: float = 60
    preview_queue_per_worker: int = 64
    preview_cache_mib: float = 256
    only: Literal["play", "previews"] | None = None
    public_address: str | None = None
