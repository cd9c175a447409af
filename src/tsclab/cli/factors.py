"""Factors given as options, such as `--noise 20 --classes sin,cos --shared-noise`."""

import json
from typing import Any


def parse_factors(words: list[str]) -> tuple[list[str], dict[str, Any]]:
    """The words that belong to no option, and each option's value. A bare option is true."""
    loose: list[str] = []
    factors: dict[str, Any] = {}
    waiting = None
    for word in words:
        if word.startswith("--"):
            name, equals, text = word[2:].partition("=")
            name = name.replace("-", "_")
            factors[name] = _value(text) if equals else True
            waiting = None if equals else name
        elif waiting is None:
            loose.append(word)
        else:
            factors[waiting], waiting = _value(word), None
    return loose, factors


def _value(text: str) -> Any:
    if "," in text:
        return [_value(item.strip()) for item in text.strip("[]").split(",")]
    for read in (int, float, json.loads):
        try:
            return read(text)
        except ValueError:
            continue
    return text
