"""The messages and methods of the services in empower.v1."""

from importlib import resources
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_MAX_MESSAGE_BYTES = 64 << 20

# A pool of its own cannot clash with stubs that the user generated from the same file.
_pool = descriptor_pool.DescriptorPool()
_descriptors = resources.files("empower").joinpath("services.binpb").read_bytes()
for _file in descriptor_pb2.FileDescriptorSet.FromString(_descriptors).file:
    _pool.Add(_file)

WORTH_RETRYING = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
    grpc.StatusCode.CANCELLED,  # By a server that is shutting down.
)


def connect(address: str, secrets: Path | None, token_file: str = "query.token") -> Any:
    options = {
        "grpc.lb_policy_name": "round_robin",
        "grpc.dns_min_time_between_resolutions_ms": 1000,
        "grpc.max_receive_message_length": _MAX_MESSAGE_BYTES,
        "grpc.initial_reconnect_backoff_ms": 100,
        "grpc.max_reconnect_backoff_ms": 1000,
        "grpc.keepalive_time_ms": 10_000,
        "grpc.http2.ping_timeout_ms": 10_000,
        "grpc.http2.max_pings_without_data": 0,
        "grpc.enable_http_proxy": 0,  # A shell's proxy is meant for the web.
    }
    if secrets is None:
        return grpc.insecure_channel(address, list(options.items()))
    token = (secrets / token_file).read_text("utf-8-sig").strip()
    credentials = grpc.composite_channel_credentials(
        grpc.ssl_channel_credentials((secrets / "ca.crt").read_bytes()),
        grpc.access_token_call_credentials(token),
    )
    return grpc.secure_channel(address, credentials, list(options.items()))


class Method:
    """`request(**fields)` makes a message, and `call` sends one or, for a stream, many."""

    def __init__(self, channel: Any, name: str, service: str = "Estimator") -> None:
        descriptor = _pool.FindServiceByName(f"empower.v1.{service}Service").methods_by_name[name]
        self.request: Any = message_factory.GetMessageClass(descriptor.input_type)
        response: Any = message_factory.GetMessageClass(descriptor.output_type)
        form = descriptor_pb2.MethodDescriptorProto()
        descriptor.CopyToProto(form)
        sides = (form.client_streaming, form.server_streaming)
        self.call: Any = getattr(channel, "_".join("stream" if s else "unary" for s in sides))(
            f"/empower.v1.{service}Service/{name}",
            request_serializer=self.request.SerializeToString,
            response_deserializer=response.FromString,
        )
