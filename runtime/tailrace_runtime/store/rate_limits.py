"""Rate limits that hold across the cluster."""

from tailrace_runtime.store.commands import operation, tag_of
from tailrace_runtime.store.connection import Store


class RateLimits:
    """A leaky bucket in Redis for each account."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def spend(self, account: str, amount: float, per_second: float, burst: float) -> float:
        """Returns 0, or else spends nothing and returns the seconds until there is enough."""
        cost_ms, burst_ms = 1000 * amount / per_second, 1000 * burst / per_second
        spending = operation(tag_of("account", account), "spend", cost_ms, burst_ms)
        return int(await self._store.run(spending)) / 1000

    async def refund(self, account: str, amount: float, per_second: float) -> None:
        cost_ms = 1000 * amount / per_second
        await self._store.run(operation(tag_of("account", account), "refund", cost_ms))
