"""Each test case's answers, under the names that the user's data gave it."""

import numpy as np
import pandas as pd

from tsclab.results.run import Run


def named_predictions(
    run: Run, datasets: list[str] | None = None, model: str | None = None
) -> pd.DataFrame:
    """`Run.predictions`, or those of one model on some datasets, as `Results.predictions`."""
    table = run.predictions
    if datasets is not None:
        table = table[table["dataset"].isin(datasets) & (table["model"] == model)]
    table = table.reset_index(drop=True).assign(unit=lambda table: table["group"])
    case = table["case"].to_numpy()
    names = {"id": case, "group": table["unit"].to_numpy()}
    for dataset, rows in table.groupby("dataset", observed=True).indices.items():
        source = run.source(dataset)
        for column, values in {"id": source.ids, "group": source.subjects}.items():
            if values is not None:
                names[column] = names[column].astype(object, copy=False)
                names[column][rows] = np.asarray(values[case[rows]])
    table = table.assign(group=names["group"])
    table.insert(table.columns.get_loc("case") + 1, "id", names["id"])
    return table
