"""Name and write files."""

import re
from pathlib import Path
from secrets import token_hex


def file_name(text: str) -> str:
    """Letters, digits and underscores of `text`, few enough for any file system."""
    return re.sub(r"\W+", "_", text).strip("_")[:40]


def write_whole(path: Path, content: bytes) -> None:
    """Write so that an interruption leaves the old file or the new one, never half of one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # A file from a temporary folder would keep, on Windows, that folder's private permissions.
    draft = path.with_name(f".{token_hex(8)}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
