"""The studies that ship with tsclab."""

from pathlib import Path

from tsclab.errors import InputError

_FOLDER = Path(__file__).with_name("studies")
_TEMPLATE = Path(__file__).with_name("template.toml")


def built_in_studies() -> dict[str, str]:
    """Each built-in study's name, and the comment on its first line."""
    return {
        path.stem: path.read_text(encoding="utf-8").splitlines()[0].lstrip("# ")
        for path in sorted(_FOLDER.glob("*.toml"))
    }


def study_path(source: str | Path) -> Path:
    """The file behind a path or a built-in name."""
    if Path(source).is_file():
        return Path(source)
    if source in built_in_studies():
        return _FOLDER / f"{source}.toml"
    raise InputError(
        f"{str(source)!r} is neither a study file nor a built-in study. "
        f"Built in: {', '.join(built_in_studies())}."
    )


def write_starter(name: str) -> Path:
    """Write a new study file: a copy of the built-in study of that name, or a commented example."""
    path = Path(name if name.endswith(".toml") else f"{name}.toml")
    if path.exists():
        raise InputError(f"{path} exists already. Choose another name.")
    original = study_path(name) if name in built_in_studies() else _TEMPLATE
    path.write_bytes(original.read_bytes())
    return path
