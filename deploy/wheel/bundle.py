"""Copies the program and the library into the wheel, with all that they need beyond glibc.

A user's process may hold another LibTorch, libstdc++ or OpenMP. New file names alone would not keep
ours apart from those, since the loader also joins symbols by name. So the symbols are renamed too.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_PLATFORM = "manylinux_2_34_x86_64"  # By the compiler's sysroot.


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def libraries_of(files: list[Path]) -> set[Path]:
    return {Path(path).resolve() for path in re.findall(r"(/\S+) \(0x", output("ldd", *files))}


def symbols_of(files: list[Path]) -> set[str]:
    lines = output("nm", "--dynamic", "--defined-only", "--without-symbol-versions", *files)
    return set(re.findall(r"^[0-9a-f]+ [^A] (\S+)$", lines, re.MULTILINE))


def replace_text(file: Path, texts: dict[str, str]) -> None:
    """Replaces strings that are compiled in, padding each to its length."""
    contents = file.read_bytes()
    for old, new in texts.items():
        contents = contents.replace(old.encode(), new.encode().ljust(len(old), b"\0"))
    file.write_bytes(contents)


def bundle(ours: list[Path], prefix: Path, folder: Path) -> set[Path]:
    """Returns the files that were taken from the environment."""
    needed = libraries_of(ours)
    taken = {path for path in needed if path.is_relative_to(prefix)}
    for path in needed - taken:
        if not re.match(r"ld-|lib(c|m|mvec|dl|rt|pthread|resolv|util)[.-]", path.name):
            raise RuntimeError(f"{path} is neither glibc's nor in {prefix}")
    names = {path: path.name for path in ours} | {path: f"empower-{path.name}" for path in taken}
    own = symbols_of(list(names)) - symbols_of(list(needed - taken))
    symbols = folder.parent / "symbols"
    renamed = sorted(symbol for symbol in own if not symbol.startswith("Empower"))
    symbols.write_text("".join(f"{symbol} e.{i:x}\n" for i, symbol in enumerate(renamed)))
    texts = {
        f"{prefix}/ssl/cacert.pem": "/etc/ssl/certs/ca-certificates.crt",
        # By this name a second OpenMP runtime would notice ours, and abort.
        "__KMP_REGISTERED_LIB": "__EMP_REGISTERED_LIB",
    }

    def copy(source: Path) -> None:
        file = folder / names[source]
        output("strip", "--strip-unneeded", "-o", file, source)
        replace_text(file, texts)
        output("patchelf", "--rename-dynamic-symbols", symbols, file)
        changes = ["--force-rpath", "--set-rpath", "$ORIGIN"]
        changes += ["--set-soname", file.name] if source in taken else []
        for name in output("patchelf", "--print-needed", file).split():
            if (path := (prefix / "lib" / name).resolve()) in taken:
                changes += ["--replace-needed", name, names[path]]
        output("patchelf", *changes, file)

    folder.mkdir()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(copy, names))
    return taken


def copy_licences(files: set[Path], prefix: Path, folder: Path) -> None:
    """Those of the packages that the files are from, and of the embedded font."""
    folder.mkdir()
    wanted = {str(file.relative_to(prefix)) for file in files} | {"fonts/Ubuntu-R.ttf"}
    lines = []
    for record in sorted(prefix.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if wanted.isdisjoint(package["files"]):
            continue
        lines.append(f"{package['name']} {package['version']}: {package['license']}\n")
        if (texts := Path(package["extracted_package_dir"], "info/licenses")).exists():
            shutil.copytree(texts, folder / package["name"])
    (arrow,) = prefix.glob("opt/arrow-*/pyarrow-*.dist-info/licenses")
    shutil.copytree(arrow, folder / "arrow")
    (folder / "PACKAGES").write_text("".join(lines) + "arrow: Apache-2.0\n")


class BundleHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        prefix, build = (Path(os.environ[f"EMPOWER_{n}"]).resolve() for n in ("PREFIX", "BUILD"))
        self._scratch = tempfile.TemporaryDirectory(dir=build)
        folder = Path(self._scratch.name)
        ours = [build / "bin/empower", build / "clients/native/libempower_native.so"]
        copy_licences(bundle(ours, prefix, folder / "lib"), prefix, folder / "licences")
        shutil.copy(Path(self.root, "../../LICENSE"), folder / "licences")
        # As installed, since that has the compiled wire interface.
        client = str(resources.files("empower"))
        shutil.copytree(client, folder / "client", ignore=shutil.ignore_patterns("__pycache__"))
        build_data["force_include"] = {
            str(folder / "client"): "empower",
            str(folder / "lib"): "empower_bundle/lib",
            str(folder / "licences"): "empower_bundle/licences",
        }
        build_data.update(pure_python=False, tag=f"py3-none-{_PLATFORM}")
