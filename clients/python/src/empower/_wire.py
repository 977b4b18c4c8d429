"""The messages and methods of the services in empower.v1."""

import time
from importlib import resources
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_MAX_MESSAGE_BYTES = 64 << 20
_RENEWAL_SECONDS = 2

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


def _connect(address: str, secrets: Path | None, token_file: str) -> Any:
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


class Link:
    """A channel to one service, which is replaced while the service is unreachable.

    gRPC waits up to two minutes before it looks a missing name up again, and a container's name
    appears only when it starts.
    """

    def __init__(self, address: str, secrets: Path | None, token_file: str = "query.token") -> None:
        self._peer = address, secrets, token_file
        self._renew()

    def _renew(self) -> None:
        # The former channel is not closed, since other threads may have calls on it.
        self.channel = _connect(*self._peer)
        self._renewed_at = time.monotonic()

    def note_failure(self, error: Any) -> None:
        overdue = time.monotonic() - self._renewed_at > _RENEWAL_SECONDS
        if error.code() == grpc.StatusCode.UNAVAILABLE and overdue:
            self._renew()

    def close(self) -> None:
        self._renewed_at = float("inf")
        self.channel.close()


class Method:
    """`request(**fields)` makes a message, and `call` sends one or, for a stream, many."""

    def __init__(self, link: Link, name: str, service: str = "Estimator") -> None:
        descriptor = _pool.FindServiceByName(f"empower.v1.{service}Service").methods_by_name[name]
        self.request: Any = message_factory.GetMessageClass(descriptor.input_type)
        self._response: Any = message_factory.GetMessageClass(descriptor.output_type)
        form = descriptor_pb2.MethodDescriptorProto()
        descriptor.CopyToProto(form)
        sides = (form.client_streaming, form.server_streaming)
        self._kind = "_".join("stream" if side else "unary" for side in sides)
        self._link, self._path = link, f"/empower.v1.{service}Service/{name}"
        self._bound: tuple[Any, Any] = None, None  # A channel, and this method on it.

    def call(self, request: Any, timeout: float | None = None) -> Any:
        channel, stub = self._bound
        if channel is not self._link.channel:
            channel = self._link.channel
            stub = getattr(channel, self._kind)(
                self._path,
                request_serializer=self.request.SerializeToString,
                response_deserializer=self._response.FromString,
            )
            self._bound = channel, stub
        return stub(request, timeout=timeout)
