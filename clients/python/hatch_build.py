"""Compiles the estimator's wire interface into the package.

A descriptor set, unlike generated code, works with every version of the protobuf runtime.
"""

from pathlib import Path
from typing import Any

from grpc_tools import protoc
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class DescriptorHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        protos = Path(self.root, "..", "..", "proto").resolve()
        target = Path(self.root, "src", "empower", "estimator.binpb")
        if target.exists() and not protos.exists():  # Building from a source distribution.
            return
        arguments = [f"-I{protos}", f"-o{target}", "empower/v1/estimator.proto"]
        if protoc.main(["protoc", *arguments]) != 0:
            raise RuntimeError(f"cannot compile estimator.proto in {protos}")
