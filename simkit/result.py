"""A finished run, as Python sees it."""

import base64
import html
import io
import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from simkit.errors import CheckError, require, suggest
from simkit.render.figures.charts import charts_of
from simkit.render.figures.files import page_stems
from simkit.tables.format import Tables
from simkit.tables.summary import answer_tables, complaints, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURES_SHOWN = 6  # in a notebook


class Result:
    """The tables of one experiment.

    folder: where they are stored, if they are.
    notes: what the run read and reused.
    counterexample: from `falsify`, the parameters at which a claim was violated, or None.
    """

    def __init__(
        self,
        tables: Tables,
        folder: Path | None,
        *,
        strict: bool = False,
        notes: Sequence[str] = (),
        counterexample: dict[str, Any] | None = None,
    ) -> None:
        self._tables, self.folder, self._strict, self.notes = tables, folder, strict, list(notes)
        self.counterexample = counterexample

    @property
    def estimates(self) -> pd.DataFrame:
        return self._tables.estimates

    @property
    def rates(self) -> pd.DataFrame:
        return self._tables.rates

    @property
    def metadata(self) -> dict[str, Any]:
        return self._tables.metadata

    @property
    def partial(self) -> bool:
        """Whether `max_time` stopped the run before it had drawn all that was asked."""
        return bool(self.metadata["partial"])

    @property
    def summary(self) -> pd.DataFrame:
        """One row for each claim, as the command prints it."""
        rows = [(c.name, c.outcome, c.tally, c.figure, c.where, c.remedy, c.slack) for c in summarise(self._tables)]
        return pd.DataFrame(
            rows, columns=["claim", "outcome", "verdicts", "tightest ratio", "where", "to decide", "slack"]
        )

    @property
    def solutions(self) -> pd.DataFrame:
        """The answer to the spec's `[solve]`: the true value is between `from` and `to`, and `bound` is the claim's."""
        return pd.DataFrame(self.metadata["solutions"], columns=["claim", "where", "from", "to", "bound"])

    @property
    def best(self) -> pd.DataFrame:
        """The answer to `[best]`: each claim starts to fail between `lower` and `upper`, first at the row `where`."""
        columns = ["claim", "constant", "lower", "upper", "where", "drifts with", "guarantee"]
        frame = pd.DataFrame(self.metadata.get("best", []), columns=columns).astype({"lower": float, "upper": float})
        return frame.fillna({"lower": -math.inf, "upper": math.inf})

    def check(self, *, strict: bool = False, support: bool = False) -> None:
        """Raise `CheckError` where the command would exit with a status other than 0.

        With `support`, also unless every claim is supported or plausible, and every control is caught.
        """
        claims = summarise(self._tables)
        if found := complaints(claims, partial=self.partial, strict=strict or self._strict, support=support):
            raise CheckError("\n".join(message for _, message in found))

    def plot(self, *names: str, style: str | Path = "paper") -> dict[str, "Figure"]:
        """Matplotlib figures of the claims and overlays named, by default all. Later pages are `name--2` and so on."""
        from simkit.render.figures.drawing import draw, styled
        from simkit.render.figures.layout import pages_of

        charts = charts_of(self._tables)
        figures: dict[str, Figure] = {}
        known = [chart.name for chart in charts]
        for name in names:
            require(name in known, f"there is no figure '{name}'; {suggest(name, known)}")
        with styled(style):
            for chart in (chart for chart in charts if not names or chart.name in names):
                pages, _ = pages_of(chart)
                figures |= dict(zip(page_stems(chart.name, len(pages)), map(draw, pages), strict=True))
        return figures

    @property
    def _remarks(self) -> list[str]:
        return [
            *(f"{c.name}: {c.remedy}" for c in summarise(self._tables) if c.remedy and not c.is_opposed),
            *self.notes,
        ]

    def _sections(self) -> list[tuple[str, pd.DataFrame]]:
        title = f"{self.metadata['title']}{' (partial)' * self.partial}"
        answers = (
            (text, pd.DataFrame(rows, columns=headings)) for text, headings, rows in answer_tables(self.metadata)
        )
        summary = self.summary
        return [(title, summary.drop(columns=["to decide", "slack"])), *answers]

    def _repr_html_(self) -> str:
        parts = [
            f"<p><strong>{html.escape(t)}</strong></p>{frame.to_html(index=False)}" for t, frame in self._sections()
        ]
        parts += [f"<p><small>{html.escape(note)}</small></p>" for note in self._remarks]
        names = [chart.name for chart in charts_of(self._tables)][:_FIGURES_SHOWN]
        for name, figure in list(self.plot(*names).items())[:_FIGURES_SHOWN] if names else ():
            figure.savefig(buffer := io.BytesIO(), format="png", dpi=200)
            address, width = base64.b64encode(buffer.getvalue()).decode(), round(110 * figure.get_figwidth())
            parts.append(f'<img alt="{html.escape(name)}" width="{width}" src="data:image/png;base64,{address}">')
        return "\n".join(parts)

    def __repr__(self) -> str:
        return "\n".join(
            [*(f"{title}\n{frame.to_string(index=False)}" for title, frame in self._sections()), *self._remarks]
        )


def load(folder: str | Path) -> Result:
    """Read the results of one experiment, such as `results/hoeffding`.

    >>> len(load(run("markov", quick=True, plot=False).folder).estimates) > 0
    True
    """
    return Result(Tables.read(Path(folder)), Path(folder))
