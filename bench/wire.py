"""Calls any of the four services, from the .proto files."""

import tempfile
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from grpc_tools import protoc


def _compile() -> Any:
    protos = Path(__file__).parents[1] / "proto"
    pool = descriptor_pool.DescriptorPool()
    with tempfile.NamedTemporaryFile() as out:
        protoc.main(["protoc", f"-I{protos}", f"-o{out.name}", *map(str, protos.rglob("*.proto"))])
        for file in descriptor_pb2.FileDescriptorSet.FromString(out.read()).file:
            pool.Add(file)
    return pool


_POOL = _compile()
_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 200),
    ("grpc.enable_http_proxy", 0),
]


def message(name: str) -> Any:
    """The class of a message such as "QueryRequest"."""
    return message_factory.GetMessageClass(_POOL.FindMessageTypeByName(f"empower.v1.{name}"))


def connect(address: str, credentials: Any = None) -> Any:
    if credentials is None:
        return grpc.insecure_channel(address, _OPTIONS)
    return grpc.secure_channel(address, credentials, _OPTIONS)


def method(channel: Any, name: str) -> Any:
    """The callable for a method such as "Replay.Sample"."""
    service, _, short = name.partition(".")
    found = _POOL.FindMethodByName(f"empower.v1.{service}Service.{short}")
    kind = "_".join(
        "stream" if s else "unary" for s in (found.client_streaming, found.server_streaming)
    )
    return getattr(channel, kind)(
        f"/empower.v1.{service}Service/{short}",
        request_serializer=lambda request: request.SerializeToString(),
        response_deserializer=message(found.output_type.name).FromString,
    )
