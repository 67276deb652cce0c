"""The SDK for asyncio. All the client's logic is here; the blocking client only waits for it."""

from tailrace.aio._client import Client, connect
from tailrace.aio._session import Session
from tailrace.aio._viewer import Viewer

__all__ = ["Client", "Session", "Viewer", "connect"]
