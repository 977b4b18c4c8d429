"""A PNG that shows itself in a notebook."""

import base64
import os
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Picture:
    png: bytes = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        file = Path(path).expanduser()
        if file.suffix.lower() != ".png":
            raise ValueError(f"the picture is a PNG, so {file} must end in .png")
        file.write_bytes(self.png)

    def _repr_html_(self) -> str:
        width = int.from_bytes(self.png[16:20], "big") // 2  # It has two pixels to a point.
        data = base64.b64encode(self.png).decode()
        return f'<img width="{width}" src="data:image/png;base64,{data}">'
