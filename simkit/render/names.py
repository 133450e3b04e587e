"""File names for users' names, which must never steer a path."""

import hashlib
import re
import unicodedata
from collections.abc import Hashable, Mapping


def file_stems[Key: Hashable](names: Mapping[Key, str]) -> dict[Key, str]:
    """An ordinary name is kept. Any other loses its odd characters and gains a digest, so that no two collide."""
    stems: dict[Key, str] = {}
    taken: set[str] = set()
    for key, name in names.items():
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        stem = re.sub(r"[^\w.]+|\.\.+", "-", letters).strip(".-")[:80]
        if stem != name or not stem or stem.casefold() in taken:
            stem = f"{stem or 'figure'}-{hashlib.sha256(repr(key).encode()).hexdigest()[:6]}"
        taken.add(stem.casefold())
        stems[key] = stem
    return stems
