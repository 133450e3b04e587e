"""The command line. Each command imports its work when it runs, so that `--help` is quick."""

import gc
import io
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import click

from simkit.cli.crashes import Watcher
from simkit.errors import BAD_INPUT, ERROR, INTERRUPTED, InputError

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}
_crash_watching: dict[str, Any] = {}  # only in a process of our own


def _seconds(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*([smhd]?)", text or "0")
    if not match:
        raise click.BadParameter("give seconds, or a time such as 90s, 20m or 8h")
    return None if text is None else float(match[1]) * _UNITS[match[2]]


def _options(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


_out = click.option("--out", metavar="DIR", help="The folder of all results.  [default: results]")
_style = click.option("--style", metavar="STYLE", help="paper, slides, or a .mplstyle file.  [default: paper]")
_sampling = _options(
    _out,
    click.option("--replicates", type=float, metavar="N", help="For each cell, in place of the spec's."),
    click.option("--seed", type=click.IntRange(0), metavar="S", help="In place of the spec's."),
    click.option("--workers", type=click.IntRange(1), metavar="K", help="Cores to use.  [default: all]"),
    click.option("--max-time", callback=_seconds, metavar="T", help="Stop after 90s, 20m or 8h, with partial results."),
)
_running = _options(
    _sampling,
    click.option("--no-plot", is_flag=True, help="Draw no figures."),
    click.option("--scheduler", metavar="ADDRESS", help="Sample on this Dask scheduler's workers."),
    click.option("--fresh", is_flag=True, help="Draw everything again, whatever progress is saved."),
    click.option("--dry-run", is_flag=True, help="Print the cells, the work already done and the time to expect."),
    click.option("--strict", is_flag=True, help="Exit with 1 if any row is inconclusive."),
    click.option("--quick", is_flag=True, help="Draw the spec's quick_replicates, into results/quick."),
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="simkit-bounds")
def simkit() -> None:
    """Check inequalities by simulation: is this one true, and how tight is it?"""


@simkit.command()
@click.argument("spec")
@_running
def run(spec: str, **options: Any) -> int:
    """Simulate, judge and draw one experiment, by name or path."""
    return _run([spec], options)


@simkit.command()
@click.argument("specs", nargs=-1)
@_running
def sweep(specs: tuple[str, ...], **options: Any) -> int:
    """Run many experiments on one pool: by default, all."""
    return _run(specs, options, is_sweep=True)


def _run(specs: Sequence[str], options: dict[str, Any], *, is_sweep: bool = False) -> int:
    gc.disable()  # a fifth of the imports' time would go into searching their objects for cycles
    try:
        from simkit.cli.running import run_specs
        from simkit.engine.runner import gather_specs
    finally:
        if _crash_watching:
            gc.freeze()
        gc.enable()
    return run_specs(gather_specs(specs) if is_sweep else specs, **options, **_crash_watching)


@simkit.command()
@click.argument("names", nargs=-1)
@_out
@_style
@click.option("--force", is_flag=True, help="Redraw the figures that have not changed too.")
def plot(names: tuple[str, ...], out: str | None, style: str | None, force: bool) -> int:
    """Redraw figures from the stored results: by default, all."""
    from simkit.cli.presenting import plot_results

    return plot_results(names, Path(out or "results"), style, force=force)


@simkit.command()
@click.argument("outline", required=False)
@_out
@_style
def report(outline: str | None, out: str | None, style: str | None) -> int:
    """Build the HTML and LaTeX reports from the stored results."""
    from simkit.cli.presenting import report_results

    return report_results(outline, Path(out or "results"), style)


@simkit.command()
@click.argument("spec")
@_sampling
def falsify(spec: str, **options: Any) -> int:
    """Hunt for a counterexample in a spec's [search] ranges."""
    from simkit.cli.falsifying import hunt

    return hunt(spec, **options)


@simkit.command()
@click.argument("name")
@click.option("--from", "entry", metavar="EXPERIMENT", help="Start from a copy of this one.")
def new(name: str, entry: str | None) -> None:
    """Write a theorem file and a spec into experiments/."""
    from simkit.cli.scaffolding import create

    create(name, entry)


@simkit.command("list")
@click.argument("words", nargs=-1)
@click.option("--area", metavar="AREA", help="Only those of one area, such as sequential.")
def list_experiments(words: tuple[str, ...], area: str | None) -> None:
    """List the experiments, or those that mention all the words."""
    from simkit.cli.listing import print_list

    print_list(words, area)


@simkit.command()
@click.argument("name")
def show(name: str) -> None:
    """Print an experiment's claims and its spec."""
    from simkit.cli.browsing import print_experiment

    print_experiment(name)


def _interrupt(*_: object) -> NoReturn:
    for number in _STOP_SIGNALS:  # a second signal must not cut short the saving that the first one starts
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def status_of(arguments: list[str]) -> int:
    try:
        return int(simkit.main(arguments, prog_name="simkit", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except InputError as error:
        from simkit.render.terminal import fail

        fail(str(error))
        return error.status
    except SystemExit:  # click's answer when nobody reads its help
        return 0
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted. Finished work is saved: run the same command again to go on.", err=True)
        return INTERRUPTED
    except Exception:  # Python's own status would be 1, which means that a claim was refuted
        traceback.print_exc()
        return ERROR


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    _crash_watching["watch"] = Watcher().watch
    for number in _STOP_SIGNALS:
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # nohup keeps its meaning
            signal.signal(number, _interrupt)
    status = status_of(sys.argv[1:])
    gc.freeze()  # or Python would search all the libraries' objects for cycles on its way out
    if any(thread.name.startswith("simkit") for thread in threading.enumerate()):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)  # Python would wait for a worker that is still inside a long batch
    sys.exit(status)
