"""What is stored for a session, besides checkpoints. These fields are a format: only add."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from tailrace.script import PressEvent, SlideEvent, StickEvent
from tailrace_engine.core.inputs import Aimed, Input
from tailrace_runtime.store.scenes import SceneSummary
from tailrace_scene.core.normal_names import normal
from tailrace_scene.core.view import Viewport
from tailrace_scene.features.match.model import ParamValue
from tailrace_sim.history.envelope import StoredJson


@dataclass(frozen=True)
class Meta:
    """The facts of a session that never change."""

    scene: SceneSummary
    seed: int
    live: bool
    period: int
    """Ticks between checkpoints. It shapes the run, so a later build must keep it."""
    created_s: float
    own_scene: bool = False
    """Its creator sent the scene and its files, in a recording, and so may have them back."""
    params: dict[str, ParamValue] = field(default_factory=dict)
    is_unranked: bool = False
    """It is a fork, from a recording or not to be trusted, and so stores no saves or scores."""
    hides_saves: bool = False
    """Its creator may not see what users have saved under its scene's name."""
    code: str = ""
    pool: str = ""
    """Where join-or-create finds it."""


@dataclass(frozen=True)
class Until:
    """A step that is to end early, at the first event of a name after a tick."""

    request_id: str
    event: str
    after_tick: int


@dataclass(frozen=True)
class Head:
    """Where the session stands. Each append replaces it."""

    tick: int = 0
    """No input will be added for this tick or an earlier one."""
    until_tick: int = 0
    """The world may have run this far, so a restore does too."""
    first_tick: int = 0
    """History starts here: from the seed if it is 0, and otherwise from a checkpoint."""
    ticking: bool = False
    paused: bool = False
    failure: str = ""
    requests: dict[str, int] = field(default_factory=dict)
    """The tick that each recent step was to end on, by request ID."""
    is_played: bool = False
    journal_bytes: int = 0
    """Of all the records that it has had."""
    saved_tick: int = 0
    """The saved data and scores of the ticks up to this one are stored."""
    result: str | None = None
    """JSON, once it has finished."""
    is_locked: bool = False
    announced: int = 0
    """How many of its start and its end the feed has."""
    kicked: list[str] = field(default_factory=list)
    """The users and viewers that may not come back."""
    until: Until | None = None
    """Of the step in progress. A restore stops where it would have."""


@dataclass(frozen=True)
class Identity:
    """Who a viewer is. Any of the texts may be empty."""

    name: str = ""
    user: str = ""
    own_ticket: str = ""
    """The fingerprint of their ticket, if that names a seat or a user, and so is theirs alone."""
    ticket_expires_s: float | None = None
    subjects: tuple[str, ...] = ()
    """What can be revoked to refuse their latest token."""


@dataclass(frozen=True)
class ViewerRecord:
    """What a restore needs to know for a viewer to resume."""

    player: int
    sequence: int
    viewport: Viewport
    viewport_version: int
    identity: Identity = field(default_factory=Identity)


@dataclass(frozen=True)
class Digest:
    """A hash of a world's state, with the fingerprint of the build and machine that made it."""

    value: str
    fingerprint: str


@dataclass(frozen=True)
class Record:
    """An entry of the journal: inputs that a tick began with, or the digest that it ended on."""

    tick: int
    order: int = 0
    inputs: list[Input] | None = None
    digest: Digest | None = None


META = StoredJson(b"M", Meta)
HEAD = StoredJson(b"H", Head)
VIEWER = StoredJson(b"V", ViewerRecord)
RECORD = StoredJson(b"J", Record)


def group_by_tick(records: Iterable[Record]) -> tuple[dict[int, list[Input]], dict[int, Digest]]:
    """The inputs and the digests of each tick."""
    inputs: dict[int, list[Input]] = {}
    digests: dict[int, Digest] = {}
    for record in sorted(records, key=lambda record: (record.tick, record.order)):
        if record.inputs:
            inputs.setdefault(record.tick, []).extend(map(_normal_input, record.inputs))
        if record.digest:
            digests[record.tick] = record.digest
    return inputs, digests


def _normal_input(item: Input) -> Input:
    """Format 1 has names in any Unicode form."""
    if isinstance(item, Aimed | PressEvent | SlideEvent):
        return replace(item, element=normal(item.element))
    return replace(item, stick=normal(item.stick)) if isinstance(item, StickEvent) else item
