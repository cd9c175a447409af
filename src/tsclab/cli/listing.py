"""What `tsclab list` prints."""

from collections.abc import Iterable
from inspect import signature

from rich import box
from rich.table import Table

import tsclab.models
from tsclab.api.display import terminal
from tsclab.data.corruptions import Corruptions
from tsclab.data.files import BUNDLED
from tsclab.data.generators.catalog import GENERATORS
from tsclab.data.simulation import factor_docs
from tsclab.evaluation.metrics import METRICS
from tsclab.models.catalog import BUILT_IN
from tsclab.study.builtin import built_in_studies


def print_listing() -> None:
    """Every name that a study can use."""
    _show("Studies", ["name", "what it runs"], built_in_studies().items())
    _show("Generators", ["name", "what it makes"], ((n, g.summary) for n, g in GENERATORS.items()))
    docs = {name: factor_docs(name) for name in GENERATORS}
    common = [doc for doc in docs["waves"] if all(doc in own for own in docs.values())]
    columns = ["factor", "default", "meaning"]
    _show("Factors of every generator", columns, common)
    for name, own in docs.items():
        _show(f"Factors of {name}", columns, (doc for doc in own if doc not in common))
    _show("Corruptions, of generated data and of files", columns, Corruptions.docs())
    models = ((name, *_describe(m.class_name)) for name, m in BUILT_IN.items())
    _show("Models", ["name", "what it is", "parameters"], models)
    _show("Metrics", ["name", "what it is"], ((name, m.summary) for name, m in METRICS.items()))
    print(f"Datasets bundled with aeon: {', '.join(BUNDLED)}")


def _show(title: str, columns: list[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(*columns, title=title, title_justify="left", box=box.SIMPLE_HEAD)
    table.columns[0].no_wrap = True
    for row in rows:
        table.add_row(*("" if cell is None else str(cell) for cell in row))
    terminal().print(table, soft_wrap=False)


def _describe(class_name: str) -> tuple[str, str]:
    """What a model is, and its parameters."""
    model = getattr(tsclab.models, class_name)
    parameters = signature(model).parameters.values()
    own = (p for p in parameters if p.name not in ("random_state", "n_jobs"))
    return model.__doc__.splitlines()[0].rstrip("."), " ".join(f"{p.name}={p.default}" for p in own)
