"""Names that are safe as files and sheets."""

import re
from collections.abc import Iterable
from itertools import count

DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d|history)(\..*)?")


def safe_names(names: Iterable[str], longest: int = 100) -> list[str]:
    """Each name as one portable path component, all different even where case is ignored."""
    safe, taken = [], set()
    for name in names:
        plain = re.sub(r"[^\w.=+-]|^\.", "_", name).encode()[:longest].decode(errors="ignore")
        plain = plain.rstrip(".") or "_"
        if DEVICES.fullmatch(plain):  # reserved by Windows or Excel
            plain = f"_{plain}"[:longest]
        numbered = (
            plain if n == 1 else f"{plain[: longest - len(str(n)) - 1]}-{n}" for n in count(1)
        )
        safe.append(next(each for each in numbered if each.casefold() not in taken))
        taken.add(safe[-1].casefold())
    return safe
