"""PlayerService. `proto/tailrace/v1/player.proto` says what each call does."""

import logging
import re
import time

from tailrace.contract.errors import InvalidArgument, NotFound, try_later
from tailrace.contract.tokens import Grant
from tailrace.v1 import player_pb2 as pb
from tailrace.v1 import player_pb2_grpc
from tailrace_runtime.serving.grpc_server import Context
from tailrace_runtime.serving.keyring import SERVER
from tailrace_runtime.store.matching import CODE_LENGTH, JoinCodes
from tailrace_runtime.store.rate_limits import RateLimits
from tailrace_runtime.store.saves import SaveStore
from tailrace_runtime.store.sessions import creator_of
from tailrace_scene.core import limits
from tailrace_scene.core.normal_names import normal
from tailrace_scene.core.problems import unknown
from tailrace_sim.service.authorization import Authorizer
from tailrace_sim.service.matching import Matcher
from tailrace_sim.service.removal import revoke
from tailrace_sim.service.sessions import SessionService
from tailrace_sim.service.tickets import TICKET_LIFE_S, ticket_for
from tailrace_sim.sessions.server_context import ServerContext

log = logging.getLogger(__name__)

_GUESSES_BURST = 10
_GUESSES_PER_SECOND = 1 / 6
_SEPARATORS = re.compile(r"[\s-]")


class PlayerService(player_pb2_grpc.PlayerServiceServicer):
    def __init__(
        self,
        server_context: ServerContext,
        authorizer: Authorizer,
        matcher: Matcher,
        sessions: SessionService,
    ) -> None:
        self._store, self._scenes = server_context.store.store, server_context.scenes
        self._authorizer, self._matcher, self._sessions = authorizer, matcher, sessions
        self._saves = SaveStore(self._store)

    async def JoinOrCreate(
        self, request: pb.JoinOrCreateRequest, context: Context
    ) -> pb.JoinOrCreateResponse:
        return await self._matcher.match(
            self._authorizer.caller(context),
            request,
            lambda creation: self._sessions.CreateSession(creation, context),
        )

    async def RedeemCode(
        self, request: pb.RedeemCodeRequest, context: Context
    ) -> pb.RedeemCodeResponse:
        code = _SEPARATORS.sub("", request.code[:64]).upper()
        if len(code) != CODE_LENGTH:
            raise InvalidArgument(f"a join code has {CODE_LENGTH} letters")
        grant, rate_limits = self._authorizer.caller(context), RateLimits(self._store)
        guesser = "" if grant.author else request.guesser[: limits.ID_LENGTH_MAX]
        # A right guess must wait too, or the limit would only hide the wrong ones.
        account = f"guesses:{grant.sub}:{guesser}"
        if wait_s := await rate_limits.spend(account, 1, _GUESSES_PER_SECOND, _GUESSES_BURST):
            raise try_later("there have been too many wrong codes", wait_s)
        session_id = await JoinCodes(self._store).find(code)
        creator = session_id and await creator_of(self._store, session_id)
        if not session_id or not (grant.has("administer", SERVER) or creator == grant.sub):
            raise NotFound(f"no game has the code {code}")
        await rate_limits.refund(account, 1, _GUESSES_PER_SECOND)
        issuer = Grant(sub=creator or "anyone", scope="play", exp=grant.exp)
        ticket = ticket_for(issuer, session_id, int(time.time() + TICKET_LIFE_S))
        return pb.RedeemCodeResponse(
            session_id=session_id, ticket=self._authorizer.keyring.sign(ticket)
        )

    async def Revoke(self, request: pb.RevokeRequest, context: Context) -> pb.RevokeResponse:
        caller = self._authorizer.caller(context)
        await revoke(request, caller, self._authorizer.keyring, self._store)
        return pb.RevokeResponse()

    async def GetLeaderboard(
        self, request: pb.GetLeaderboardRequest, context: Context
    ) -> pb.GetLeaderboardResponse:
        summary = await self._scenes.store.find(request.scene, self._authorizer.caller(context))
        name = normal(request.name)
        boards = (await self._scenes.get(summary.revision)).leaderboards
        if name not in boards:
            raise NotFound(unknown("leaderboard", name, boards))
        count = min(request.count or boards[name].size, limits.PAGE_SIZE_MAX)
        scores = await self._saves.scores(summary.name, name, boards[name].keep, count)
        return pb.GetLeaderboardResponse(scores=[pb.Score(**vars(score)) for score in scores])

    async def ExportUser(
        self, request: pb.ExportUserRequest, context: Context
    ) -> pb.ExportUserResponse:
        saved, scores = await self._saves.export(request.user)
        return pb.ExportUserResponse(
            saved=[pb.SavedData(scene=scene, values_json=texts) for scene, texts in saved.items()],
            scores=[pb.UserScore(**vars(score)) for score in scores],
        )

    async def EraseUser(
        self, request: pb.EraseUserRequest, context: Context
    ) -> pb.EraseUserResponse:
        await self._saves.erase(request.user)
        log.info("erased a user's data")
        return pb.EraseUserResponse()
