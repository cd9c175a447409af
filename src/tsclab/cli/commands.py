"""The commands. Each imports what it needs when it runs, so that `--help` answers at once."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import tsclab
from tsclab.cli.reading import fit_command, with_reading_options
from tsclab.errors import InputError

app = typer.Typer(
    help="See how input data affects time-series classifiers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Out = Annotated[Path | None, Option(metavar="DIR", help="Output folder. Default: results/NAME.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Worker processes. Default: all cores.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
Folder = Annotated[Path, Argument(metavar="DIR", help="An output folder.")]
Source = Annotated[
    str, Argument(help="A file, folder or zip, a path with {fields}, or a bundled dataset.")
]


@app.command()
def run(
    study: Annotated[str, Argument(help="A .toml file, or a built-in study's name.")],
    archive: Annotated[
        Path | None, Option(metavar="DIR", help="Use these problems for the study's archive.")
    ] = None,
    out: Out = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only check, count and estimate.")] = False,
) -> None:
    """Run a study, or go on with one, and write its scores and report."""
    with _resumable():
        from tsclab.cli.outcome import conclude

        if dry_run:
            print(tsclab.dry_run(study, out, archive=archive, jobs=jobs))
        else:
            conclude(tsclab.run(study, out, archive=archive, jobs=jobs, scheduler=scheduler))


@app.command()
@with_reading_options
def inspect(
    source: Source,
    save_schema: Annotated[
        Path | None, Option(metavar="FILE", help="Write the schema to a new JSON file.")
    ] = None,
    **reading: Any,
) -> None:
    """Show what would be read, and why. Fits nothing."""
    from tsclab.data.files import describe, read

    found = read(source, **reading)
    print(describe(found))
    if save_schema is not None and found.schema is not None:
        found.schema.save(save_schema)
        print(f"\nWrote {save_schema}")


@app.command()
@with_reading_options
def compare(
    source: Source,
    models: Annotated[str | None, Option(metavar="A,B", help="Default: one per family.")] = None,
    target: Annotated[
        float | None, Option(metavar="SCORE", help="Say how much data would reach this, as 0.95.")
    ] = None,
    stress: Annotated[bool, Option(help="Also try faults, a lesser sensor and less data.")] = True,
    out: Out = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    **reading: Any,
) -> None:
    """Find the classifier for your data, what would break it, and what it needs."""
    with _resumable():
        from tsclab.cli.outcome import conclude

        results = tsclab.compare(
            source,
            models=None if models is None else models.replace(",", " ").split(),
            target=target,
            stress=stress,
            out=out,
            jobs=jobs,
            scheduler=scheduler,
            **reading,
        )
        conclude(results, partial(fit_command, source, reading), with_table=not stress)


@app.command()
@with_reading_options
def fit(
    source: Source,
    out: Annotated[Path, Option(metavar="MODEL", help="The model file to write.")],
    model: Annotated[str | None, Option(metavar="NAME", help="Default: auto.")] = None,
    metric: Annotated[
        str, Option(metavar="NAME", help="accuracy or balanced_accuracy. Default: as in compare.")
    ] = "auto",
    use_test: Annotated[bool, Option("--use-test", help="Train on given test cases too.")] = False,
    seed: Annotated[int, Option(metavar="N")] = 123,
    jobs: Annotated[int | None, Option(metavar="N", help="Threads. Default: all cores.")] = None,
    **reading: Any,
) -> None:
    """Fit a built-in model on your data, and save it for predict."""
    from tsclab.cli.fitting import fit_and_save

    options = {"metric": metric, "use_test": use_test, "seed": seed, "jobs": jobs}
    fit_and_save(source, reading, model, options, out)


@app.command()
@with_reading_options
def predict(
    model: Annotated[Path, Argument(help="A model file that fit wrote.")],
    source: Source,
    out: Annotated[Path, Option(metavar="FILE", help="The CSV file to write.")],
    min_confidence: Annotated[
        float, Option(metavar="P", min=0, max=1, help="Give no class below this probability.")
    ] = 0.0,
    mark_unusual: Annotated[
        bool, Option("--mark-unusual", help="Add a column that says how a case is unlike training.")
    ] = False,
    **reading: Any,
) -> None:
    """Classify new cases, which are read as the training data was."""
    from tsclab.cli.predicting import predict_to_file

    predict_to_file(model, source, reading, out, min_confidence, mark_unusual)


@app.command()
def report(
    folder: Folder,
    metric: Annotated[str | None, Option(help="Default: the study's own.")] = None,
) -> None:
    """Rebuild the tables, figures and report. Fits nothing."""
    results = tsclab.Results(folder)
    results.write_scores()
    print(f"Report: {results.write_report(metric)}")


@app.command()
def export(
    folder: Folder,
    format: Annotated[str, Option(metavar="xlsx|latex|tsml", help="What to write.")],
    metric: Annotated[str | None, Option(help="For the tables. Default: the study's own.")] = None,
) -> None:
    """Write a workbook, LaTeX tables or tsml-eval result files."""
    print(f"Wrote {tsclab.Results(folder).export(format, metric)}")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def generate(
    context: typer.Context,
    out: Annotated[Path, Option(metavar="FILE", help="A .ts, .csv, .npz or .parquet file.")],
    generator: Annotated[str, Option(help="A name, or package.module:function.")] = "waves",
    seed: int = 0,
) -> None:
    """Write one simulated dataset. Each factor is an option: --classes 4 --noise 20."""
    from tsclab.cli.factors import parse_factors
    from tsclab.data.files import save

    names, factors = parse_factors(context.args)
    if len(names) > 1:
        raise InputError(f"Give one generator, not {', '.join(names)}.")
    sys.path.append(str(Path.cwd()))
    X, y = tsclab.simulate(*(names or [generator]), seed=seed, **factors)
    save(tsclab.Dataset(X, y, name=out.stem), out)
    print(f"Wrote {len(y)} series to {out}")


@app.command()
def init(
    name: Annotated[str, Argument(help="The new study, or a built-in one to copy.")] = "study",
) -> None:
    """Write a commented study to edit."""
    from tsclab.study.builtin import write_starter

    path = write_starter(name)
    print(f"Wrote {path}. Edit it, then: tsclab run {path}")


@app.command("list")
def list_names() -> None:
    """Show the built-in studies, generators, factors, models and metrics."""
    from tsclab.cli.listing import print_listing

    print_listing()


@contextmanager
def _resumable() -> Iterator[None]:
    from tsclab.engine.pool import start_early

    advice = "Finished fits are saved. Run the same command again to resume."
    try:
        start_early()
        yield
    except KeyboardInterrupt:
        print(f"\nStopped. {advice}", file=sys.stderr)
        raise typer.Exit(130) from None
    except OSError as error:
        raise OSError(f"{error}\n{advice}") from error
