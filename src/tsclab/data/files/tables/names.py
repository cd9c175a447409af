"""What columns are usually called, and which column a name given by the user means."""

import re
from collections.abc import Iterable

from tsclab.data.files.tables.cells import key, tidy

_NUMBERED = "(id|no|nr|num|number|code|name)?"
SUBJECT = "subject|subj|participant|patient|person|user|speaker|volunteer|animal"
# The usual names of each role, as patterns over `key(name)`, the surest first.
USUAL = {
    "label": ["label|class|target", "labels|classlabel|classname|classval|classvalue"],
    "id": [
        "id",
        "(case|series|instance)(id|no|nr|number)?|instances",
        "(recording|record|trace|sequence|segment|window|trial|run)(id|no|nr|number)?|sampleid",
    ],
    "time": [
        "time|timestamp",
        "t|datetime|timepoints?|timestamps|times|timestep|timeindex|step"
        "|(t|time|timestamp)(s|sec|seconds|ms|millis|us|ns|utc)",
        "date",
    ],
    "group": [
        f"({SUBJECT})s?{_NUMBERED}",
        f"groups?{_NUMBERED}",
        f"(machine|device|specimen){_NUMBERED}",
        f"(session|batch){_NUMBERED}",
    ],
    "stacked": [
        f"(channel|kind|variable|sensor|feature|dim|dimension|axis|signal|metric){_NUMBERED}"
    ],
}
SPLIT = ("split", "set", "partition")
ROW_NUMBER = re.compile(r"unnamed\d+|index|idx|level0|row(id|no|num|number)?|no|nr|")
CLOCK_NAME = re.compile(
    r".*(time|clock|stamp|tick|elapsed|epoch|millis|second).*|secs?|ms"
    r"|(sample|frame|packet)(s|no|nr|num|number|index|count|counter)?"
)
ENDS = {"first": 0, "last": -1}


def has_usual_name(column: str, role: str) -> bool:
    """Whether a column is named as those of a role usually are."""
    return re.fullmatch("|".join(USUAL[role]), key(column)) is not None


def is_identifier(column: str) -> bool:
    """Whether a column's name ends in id."""
    return bool(re.search(r"(?i:(^|[\W_])id)$|[a-z]I[Dd]$", column))


def is_bookkeeping(column: str) -> bool:
    """Whether a column's name says that it identifies or describes rows."""
    return (
        bool(ROW_NUMBER.fullmatch(key(column)))
        or is_identifier(column)
        or any(has_usual_name(column, role) for role in ("label", "id", "time", "group"))
    )


def find_name(name: str, among: Iterable[str]) -> str | None:
    """The one that a name means: as written, or else in any letter case or punctuation."""
    names = list(among)
    if name in names:
        return name
    for same in (lambda text: tidy(text).casefold(), key):
        wanted = same(name)
        if len(matches := [other for other in names if same(other) == wanted]) == 1:
            return matches[0]
    return None
