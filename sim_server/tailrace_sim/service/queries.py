"""Tests' questions about a world. They run on the world's thread, and change nothing."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Iterator

from tailrace.contract.errors import InvalidArgument, NotFound
from tailrace.v1 import session_pb2, state_pb2
from tailrace_engine.features.scripting.handles.entity import EntityHandle
from tailrace_engine.features.scripting.system import Scripts
from tailrace_engine.world import World
from tailrace_scene.core import limits
from tailrace_scene.core.normal_names import normal
from tailrace_sim.service.describe import add_entities


def find_entities(
    world: World, request: session_pb2.FindEntitiesRequest
) -> list[session_pb2.FindEntitiesResponse]:
    """In messages of about a chunk's size."""
    with _refusing():
        under = world.handle.entity(normal(request.under)) if request.under else None
        group = world.handle.find(
            prefab=request.prefab or None, layer=request.layer or None, under=under
        )
        ids = group.ids.tolist()
        if request.entity:
            ids = list({world.handle.entity(normal(request.entity)).id}.intersection(ids))
    paths, state = world.entities.paths, state_pb2.State()
    add_entities(state, world.entities, {entity_id: paths.path(entity_id) for entity_id in ids})
    scripts: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for _, owner, name, fields in world.get(Scripts).states() if ids else ():
        scripts[owner].append((name, fields))

    responses, room = [session_pb2.FindEntitiesResponse(tick=world.tick)], limits.CHUNK_BYTES_MAX
    for entity_id, motion in zip(ids, state.entities, strict=True):
        details = _details(world, world.handle.entity(entity_id), motion)
        for name, fields in scripts[entity_id]:
            details.scripts.add(name=name, entity=motion.path, fields_json=fields)
        if (room := room - details.ByteSize()) < 0 and responses[-1].entities:
            responses.append(session_pb2.FindEntitiesResponse(tick=world.tick))
            room = limits.CHUNK_BYTES_MAX - details.ByteSize()
        responses[-1].entities.append(details)
    return responses


def raycast(world: World, request: session_pb2.RaycastRequest) -> session_pb2.RaycastResponse:
    start, end = (request.start.x, request.start.y), (request.end.x, request.end.y)
    with _refusing():
        layers = list(request.layers) or None
        hit = world.handle.raycast(start, end, layers=layers, sensors=request.sensors)
    response = session_pb2.RaycastResponse(tick=world.tick)
    if hit is not None:
        response.hit.entity, response.hit.distance = hit.entity.path, hit.distance
        response.hit.point.x, response.hit.point.y = hit.point
        response.hit.normal.x, response.hit.normal.y = hit.normal
    return response


def _details(
    world: World, entity: EntityHandle, motion: state_pb2.EntityState
) -> state_pb2.EntityDetails:
    tree = world.entities.tree
    return state_pb2.EntityDetails(
        id=entity.id,
        state=motion,
        prefab=str(tree.prefab[tree.row(entity.id)]),
        keys_json=json.dumps(entity.get(), default=lambda array: array.tolist()),
        animation=entity.animation or "",
        frame=entity.frame or "",
    )


@contextlib.contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except LookupError as error:
        raise NotFound(str(error)) from None
    except ValueError as error:
        raise InvalidArgument(str(error)) from None
