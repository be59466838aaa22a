"""Puts the four pieces of the refund desk into a project, and runs it in the course's host."""

import contextlib
import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from shelf.agent.consent import Consent
from shelf.agent.host import Host
from shelf.agent.model import Call, Scripted, call
from shelf.agent.plan import add_file, add_hook, add_server, new_plan
from shelf.agent.trace import Trace
from shelf.errors import ShelfError

FILES = Path(__file__).with_name("files")
Pieces = Mapping[str, bytes]


class Piece(NamedTuple):
    written_as: str  # The learner's file, in work/15.
    installed_as: str


PIECES = {
    "server": Piece("server.py", "servers/orders/server.py"),
    "skill": Piece("SKILL.md", ".claude/skills/refunds/SKILL.md"),
    "hook": Piece("limit.py", ".claude/hooks/limit.py"),
    "subagent": Piece("parcel-tracer.md", ".claude/agents/parcel-tracer.md"),
}
OURS = {
    "server": (FILES / "plain_server.py.txt").read_bytes(),
    "skill": (FILES / "refunds.md").read_bytes(),
    "hook": (FILES / "limit.py.txt").read_bytes(),
    "subagent": (FILES / "parcel-tracer.md").read_bytes(),
}

GET, REFUND = "mcp__orders__get_order", "mcp__orders__refund_order"
ORDERS_FILE, LOG_FILE = "servers/orders/orders.json", "logs/courier.log"
ORDERS = {
    "A1": {"book": "Emma", "paid": 899, "days_old": 45, "parcel": "P007", "refunded": 0},
    "A2": {"book": "Cosmos", "paid": 1450, "days_old": 9, "parcel": "P112", "refunded": 0},
    "A3": {"book": "World Atlas", "paid": 7200, "days_old": 3, "parcel": "P150", "refunded": 0},
}
LOST = "X9 written off by the depot after a search"
STAGES = ["collected from the shop", "scanned at the depot", "delivered and signed for"]
LOG = "".join(f"P{n:03} {stage}\n" for stage in STAGES for n in range(200))
LOG = LOG.replace(f"P112 {STAGES[1]}", "P112 label torn, now travelling as X9").replace(f"P112 {STAGES[2]}", LOST)

COMPLAINT = "My order A2 never came, and the atlas in A3 is torn. I would like my money back for both."
MOVES = [
    call("Skill", skill="refunds"),
    call(GET, order_id="A2"),
    call("Agent", subagent_type="parcel-tracer", prompt="What became of parcel P112?"),
    call(REFUND, order_id="A2", pence=1450),
    call(GET, order_id="A3"),
    call(REFUND, order_id="A3", pence=7200),
]
READ_LOG, SEARCH_LOG = (
    call("Read", file_path=LOG_FILE),
    call("Grep", pattern="P112|X9", path=LOG_FILE, output_mode="content"),
)
SUMMARY = f"Lost. It was relabelled X9, and the log says: {LOST}."
REPLY = "I have refunded £14.50 for Cosmos. A manager will be in touch about the atlas."


def pieces_in(folder: str | Path) -> Pieces:
    """The learner's four files."""
    paths = {name: Path(folder, piece.written_as) for name, piece in PIECES.items()}
    if missing := [path.as_posix() for path in paths.values() if not path.is_file()]:
        raise ShelfError(f"{missing[0]} does not exist. Run the cell that saves it.")
    return {name: path.read_bytes() for name, path in paths.items()}


def install(pieces: Pieces, folder: str | Path) -> list[str]:
    """Put the pieces where Claude Code looks for them, and return the files' names. Nothing is overwritten."""
    plan = new_plan(folder)
    add_file(plan, "servers/orders/shop.py", (FILES / "shop.py").read_bytes())
    add_file(plan, ORDERS_FILE, json.dumps(ORDERS, indent=2).encode("utf-8"))
    add_file(plan, LOG_FILE, LOG.encode("utf-8"))
    for name, data in pieces.items():
        add_file(plan, PIECES[name].installed_as, data)
    if "hook" in pieces:
        add_hook(plan, REFUND, PIECES["hook"].installed_as)
    if "server" in pieces:
        add_server(plan, "orders", PIECES["server"].installed_as)
    plan.carry_out()
    return list(plan.writes)


@dataclass
class Desk:
    """The installed pieces in a running host. The model is a scripted stand-in: it makes the moves that it is given."""

    host: Host

    def play(self, *moves: Call | str, subagent: Sequence[Any] = (), prompt: str = "Hello.") -> Trace:
        """Run one conversation, starting from the orders as they first were."""
        (self.host.project / ORDERS_FILE).write_text(json.dumps(ORDERS), encoding="utf-8")
        self.host.model = Scripted(*moves, subagent=subagent)
        return self.host.run(prompt)

    def complaint(self) -> Trace:
        return self.play(*MOVES, REPLY, subagent=[READ_LOG, SUMMARY], prompt=COMPLAINT)

    def refunds(self) -> dict[str, int]:
        """The money that has really gone out, whatever the model says."""
        orders = json.loads((self.host.project / ORDERS_FILE).read_bytes())
        return {id: order["refunded"] for id, order in orders.items() if order["refunded"]}


@contextlib.contextmanager
def open_desk(pieces: Pieces) -> Iterator[Desk]:
    """Install the pieces in a temporary project, and start a host there."""
    consent = Consent(start="orders", enable="orders", approve="mcp__orders__*", hooks=True)
    with tempfile.TemporaryDirectory(prefix="shelf-desk-", ignore_cleanup_errors=True) as folder:
        install(pieces, folder)
        with Host(folder, Scripted(), consent) as host:
            yield Desk(host)
