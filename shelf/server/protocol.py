"""MCP with no transport: a message goes in, and its reply comes out."""

import sys
from typing import Any

from shelf.books.fields import Json, brief
from shelf.books.store import Store, StoreError
from shelf.server import calls, prompts, resources
from shelf.server.jsonrpc import (
    INTERNAL_ERROR,
    INVALID_PARAMS,
    INVALID_REQUEST,
    METHOD_NOT_FOUND,
    RpcError,
    check_depth,
    check_request,
    request_id,
)
from shelf.server.request import Request, an_object
from shelf.server.revisions import (
    CAPABILITIES_KEY,
    LEGACY,
    MODERN,
    SERVER_KEY,
    UNSUPPORTED_VERSION,
    VERSION_KEY,
)

SERVER = {"name": "shelf", "version": "1.0.0"}  # The server's own version, which does not follow the workbook's.
CAPABILITIES: Json = {"tools": {}, "resources": {}, "prompts": {}}
METHODS = {
    "tools/list": calls.list_tools,
    "tools/call": calls.call_tool,
    "resources/list": resources.list_resources,
    "resources/templates/list": resources.list_templates,
    "resources/read": resources.read_resource,
    "prompts/list": prompts.list_prompts,
    "prompts/get": prompts.get_prompt,
}
NO_CACHING = {"ttlMs": 0, "cacheScope": "private"}
MAX_BATCH = 100


class Session:
    """One client's connection. All that it remembers is the revision agreed in a legacy handshake."""

    def __init__(self, store: Store, agreed: str | None = None) -> None:
        self.store = store
        self.agreed = agreed

    def handle(self, message: Any) -> Json | list[Json] | None:
        if isinstance(message, list) and self.agreed == "2025-03-26":  # The only revision with batches.
            if not 0 < len(message) <= MAX_BATCH:
                return RpcError(INVALID_REQUEST, f"A batch holds 1 to {MAX_BATCH} messages.").reply()
            return [reply for one in message if (reply := self.handle_one(one, in_batch=True))] or None
        return self.handle_one(message)

    def handle_one(self, message: Any, in_batch: bool = False) -> Json | None:
        if isinstance(message, dict) and "method" not in message and message.keys() & {"result", "error"}:
            return None  # A stray reply. Answering it could start an endless exchange of errors.
        id = request_id(message)
        try:
            check_request(message)
            if id is None:
                return None  # A notification is never answered.
            check_depth(message)
            if in_batch and message["method"] == "initialize":
                raise RpcError(INVALID_REQUEST, "initialize may not be part of a batch.")
            result = self.answer(message["method"], an_object(message, "params"))
            return {"jsonrpc": "2.0", "id": id, "result": result}
        except RpcError as error:
            return error.reply(id)
        except StoreError as error:
            return RpcError(INTERNAL_ERROR, str(error)).reply(id)
        except Exception as error:  # A bug in Shelf must cost one request, not the connection.
            sys.excepthook(type(error), error, error.__traceback__)
            return RpcError(INTERNAL_ERROR, "Shelf hit a bug. The traceback is on its stderr.").reply(id)

    def answer(self, method: str, params: Json) -> Json:
        meta = an_object(params, "_meta")
        if VERSION_KEY in meta or method == "server/discover":
            check_modern(meta)
            offers = meta[CAPABILITIES_KEY]
            result = discover() if method == "server/discover" else self.serve(method, params, MODERN, offers)
            hints = {} if method in ("tools/call", "prompts/get") else NO_CACHING
            return {"resultType": "complete", **result, **hints, "_meta": {SERVER_KEY: SERVER}}
        if method == "initialize":
            return self.initialize(params)
        if method == "ping":
            return {}
        return self.serve(method, params, self.agreed, {})

    def initialize(self, params: Json) -> Json:
        wanted = params.get("protocolVersion")
        if not isinstance(wanted, str):
            raise RpcError(INVALID_PARAMS, f'initialize needs a "protocolVersion", such as "{LEGACY[0]}".')
        self.agreed = wanted if wanted in LEGACY else LEGACY[0]
        return {"protocolVersion": self.agreed, "capabilities": CAPABILITIES, "serverInfo": SERVER}

    def serve(self, method: str, params: Json, revision: str | None, offers: Json) -> Json:
        if method not in METHODS:
            raise RpcError(METHOD_NOT_FOUND, f"No method {brief(method)}. Try {', '.join(METHODS)}.")
        if revision is None:
            raise RpcError(INVALID_PARAMS, f'Send initialize first, or put "{VERSION_KEY}" in params._meta.')
        return METHODS[method](Request(self.store, params, revision, offers))


def check_modern(meta: Json) -> None:
    version = meta.get(VERSION_KEY)
    if not isinstance(version, str):
        raise RpcError(INVALID_PARAMS, f'params._meta needs "{VERSION_KEY}", as a string.')
    if version != MODERN:
        message = f"In _meta, Shelf takes {MODERN}. Older revisions start with initialize."
        raise RpcError(UNSUPPORTED_VERSION, message, {"supported": [MODERN], "requested": version})
    if not isinstance(meta.get(CAPABILITIES_KEY), dict):
        raise RpcError(INVALID_PARAMS, f'params._meta needs "{CAPABILITIES_KEY}". {{}} is enough.')


def discover() -> Json:
    return {"supportedVersions": [MODERN], "capabilities": CAPABILITIES}
