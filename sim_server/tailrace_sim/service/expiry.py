"""Ends a stream when its token is revoked, or expires before the caller has sent a new one."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from typing import TypeVar

from tailrace.contract.errors import Error, Unavailable
from tailrace.contract.tokens import Grant
from tailrace_runtime.serving.keyring import Keyring, expired

T = TypeVar("T")


class StreamExpiry:
    """The deadline of one stream, which each renewed token moves."""

    def __init__(self, keyring: Keyring, grant: Grant) -> None:
        self._keyring, self._grant = keyring, grant
        self._refusal: Error | None = None
        self._timeout: asyncio.Timeout | None = None
        """Of the wait for the next response, while there is one."""

    @property
    def is_over(self) -> bool:
        return self._left_s() == 0

    def renew(self, token: str) -> None:
        """A token that is wrong, or that allows something else, ends the stream."""
        try:
            grant = self._keyring.verify(token)
            if role_of(grant) != role_of(self._grant):
                raise Unavailable("the new token has another role, so connect again with it")
            self._grant = grant
        except Error as refusal:
            self._refusal = refusal
        self._reschedule()

    def _check_revoked(self) -> None:
        try:
            self._keyring.check_not_revoked(self._grant)
        except Error as refusal:
            self._refusal = refusal
            self._reschedule()

    def _reschedule(self) -> None:
        if self._timeout is not None and not self._timeout.expired():
            self._timeout.reschedule(self._deadline())

    def watching(self) -> contextlib.AbstractContextManager[None]:
        return self._keyring.revocations.listening(self._check_revoked)

    async def limit(self, responses: AsyncIterator[T]) -> AsyncIterator[T]:
        """The responses until the token expires. Then it raises Unauthenticated."""
        while not self.is_over:
            timeout = asyncio.timeout_at(self._deadline())
            try:
                async with timeout:
                    self._timeout = timeout
                    response = await anext(responses)
            except StopAsyncIteration:
                if self.is_over:
                    break
                return
            except TimeoutError:
                if timeout.expired():
                    break
                raise
            finally:
                self._timeout = None
            yield response
        raise self._refusal or expired(self._grant)

    def _left_s(self) -> float | None:
        if self._refusal is not None:
            return 0
        return None if self._grant.exp is None else max(self._grant.exp - time.time(), 0)

    def _deadline(self) -> float | None:
        left_s = self._left_s()
        return None if left_s is None else asyncio.get_running_loop().time() + left_s


def role_of(grant: Grant) -> tuple[str, str, str, int, str]:
    return grant.sub, grant.scope, grant.session, grant.player, grant.user
