"""Compiles the services' wire interface into the package.

A descriptor set, unlike generated code, works with every version of the protobuf runtime.
"""

from pathlib import Path
from typing import Any

from grpc_tools import protoc
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class DescriptorHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        protos = Path(self.root, "..", "..", "proto").resolve()
        target = Path(self.root, "src", "empower", "services.binpb")
        if target.exists() and not protos.exists():  # Building from a source distribution.
            return
        arguments = [
            f"-I{protos}",
            f"-o{target}",
            *(f"empower/v1/{name}.proto" for name in ("estimator", "replay", "learner")),
        ]
        if protoc.main(["protoc", *arguments]) != 0:
            raise RuntimeError(f"cannot compile the .proto files in {protos}")
