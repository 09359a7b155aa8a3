"""Figures for the chapter on coefficient paths."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.colors import BoundaryNorm, ListedColormap

from alignlib.display import COLOURS, INK, PALETTE, Plot, figure, subplots
from alignlib.problem import Coefficients, Problem, Side

type Curves = pd.DataFrame  # A row for each point of a path, and a column for each n-gram.

GREY = PALETTE[-1]
_BINS = [-1, -0.1, -0.01, 0, 0.01, 0.1, 1]
# Small weights are transparent rather than pale, so that they fade on a dark page too.
_SHADES = ListedColormap(
    [PALETTE[1] + a for a in ("ff", "99", "48")] + [PALETTE[0] + a for a in ("48", "99", "ff")]
)


def _l1(curves: Curves) -> np.ndarray:
    return abs(curves.to_numpy()).sum(axis=1)


def _distinct(curves: Curves) -> Curves:
    """The curves that leave zero, without those that repeat another."""
    signatures = np.linspace(1, 2, len(curves)) @ curves.to_numpy()
    firsts = np.sort(np.unique(signatures.round(10), return_index=True)[1])
    return curves.iloc[:, firsts[signatures[firsts] != 0]]


@dataclass(frozen=True)
class Style:
    """What stays put while the sliders move: each n-gram's colour, and the axes."""

    colours: dict[str, str]
    reach: dict[str, float]  # The largest L1 norm of each method.
    low: float
    high: float

    @classmethod
    def of(cls, paths: Sequence[Mapping[str, Curves]]) -> Style:
        """Colour the n-grams that lead the lasso's paths, and make room for all the paths."""
        heights: Counter[str] = Counter()
        for path in paths:
            heights.update(_distinct(path["lasso"]).abs().mean().to_dict())
        leaders = [name for name, _ in heights.most_common(5)]
        values = [curves.to_numpy() for path in paths for curves in path.values()]
        return cls(
            dict(zip(leaders, PALETTE, strict=False)),
            {method: max(_l1(path[method]).max() for path in paths) for method in paths[0]},
            min(curves.min() for curves in values),
            max(curves.max() for curves in values),
        )

    def set_axes(self, ax: Any, method: str, *drawn: Curves) -> None:
        """The usual limits, widened if a curve would leave them."""
        reach = max(self.reach[method], 0.1, *(_l1(curves).max() for curves in drawn))
        low = min(self.low, *(curves.to_numpy().min() for curves in drawn))
        high = max(self.high, *(curves.to_numpy().max() for curves in drawn))
        ax.set(xlim=(0, 1.04 * reach), ylim=(low - 0.05, high + 0.08))
        ax.set(xlabel="L1 norm", ylabel="coefficient")

    def draw(self, ax: Any, curves: Curves, others: bool = True, **line: Any) -> None:
        """The leading curves in colour, over all the others in grey."""
        norms = _l1(curves)
        if others:
            rest = _distinct(curves.drop(columns=list(self.colours), errors="ignore"))
            kept = np.unique(np.linspace(0, len(norms) - 1, 60).astype(int))
            lines = [np.column_stack([norms, curve])[kept] for curve in rest.to_numpy().T]
            ax.add_collection(LineCollection(lines, colors=GREY, linewidths=0.5, alpha=0.55))
        for name, colour in reversed(self.colours.items()):
            if name in curves:
                ax.plot(norms, curves[name].to_numpy(), color=colour, **line)

    def legend(self, fig: Any, *more: tuple[str, dict[str, Any]]) -> None:
        """Name the colours, and any further kinds of line, under the figure."""
        keys = [(name[:20], {"color": colour}) for name, colour in self.colours.items()]
        keys += [(name, {"color": INK} | line) for name, line in more]
        if keys:
            handles = [fig.axes[0].plot([], [], **line)[0] for _, line in keys]
            fig.legend(handles, [name for name, _ in keys], loc="outside lower center", ncols=3)


def penalized(word: str, paths: Mapping[str, Curves], lam: float, style: Style) -> Plot:
    """Ridge's and the lasso's paths, indexed by λ, with dots at their rows for ``lam``."""
    fig, axes = subplots(1, 2, height=3.3)
    for ax, (method, curves) in zip(axes, paths.items(), strict=True):
        h = curves.loc[lam]
        style.draw(ax, curves)
        style.set_axes(ax, method, curves)
        ax.axvline(h.abs().sum(), color=INK, linestyle=":", linewidth=1)
        for name in h.index.intersection(list(style.colours)):
            ax.plot(h.abs().sum(), h[name], "o", color=style.colours[name])
        ax.set_title(f"{method.capitalize()}: {np.count_nonzero(h):,} of {len(h):,} non-zero")
    style.legend(fig, ("other n-grams", {"color": GREY, "linewidth": 0.5}))
    return figure(
        fig,
        f"Learning “{word}”. The dotted lines mark λ = {lam:g}, and each panel has its own "
        "horizontal scale. Raise λ: is the last n-gram left the true translation?",
        "Coefficients against their L1 norm. Ridge's all rise together, and the lasso's by turns.",
    )


def stepped(word: str, steps: Curves, exact: Curves, eps: float, style: Style) -> Plot:
    """The stagewise path over the lasso's."""
    fig, ax = subplots(height=3.3, width=4.9)
    style.draw(ax, exact, others=False, linestyle="--", linewidth=1)
    style.draw(ax, steps)
    style.set_axes(ax, "lasso", exact, steps)
    ax.set_title(f"Stagewise at ε = {eps:g}, on the lasso")
    style.legend(fig, ("the lasso", {"linestyle": "--", "linewidth": 1}))
    return figure(
        fig,
        f"Stagewise regression learning “{word}”, as far as an L1 norm of {_l1(steps)[-1]:.2f}. "
        "Make ε smaller: which solid curves settle on their dashed ones, and which never do?",
        "Stagewise coefficients climb in stairs beside the lasso's paths for the same n-grams.",
    )


def correlations(word: str, paths: Mapping[str, tuple[Curves, Curves]], style: Style) -> Plot:
    """For each method, its coefficients and twice their columns' absolute correlations."""
    fig, axes = subplots(1, 2, height=3.3)
    reach = max(_l1(curves).max() for curves, _ in paths.values())
    for ax, (title, (curves, pulls)) in zip(axes, paths.items(), strict=True):
        edge = pulls.to_numpy().max(axis=1)
        ax.fill_between(_l1(curves), edge, color=GREY, alpha=0.2, linewidth=0)
        for name, colour in style.colours.items():
            if name in pulls:
                ax.plot(_l1(curves), pulls[name].to_numpy(), color=colour, linewidth=1.2)
        ax.set(xlim=(0, 1.04 * max(reach, 0.1)), ylim=(0, 1.05 * edge.max()), title=title)
        ax.set(xlabel="L1 norm", ylabel="2 × |correlation|")
    style.legend(fig)
    return figure(
        fig,
        f"Correlations with the residual while learning “{word}” at n = 4. The top of the shading "
        "is the largest of all, which for the lasso is λ. A coefficient moves only while its curve "
        "is on that edge.",
        "Each n-gram's correlation joins a falling upper edge. The lasso's edge is smooth, and "
        "the stagewise edge is a sawtooth that gets finer with ε.",
    )


def three_paths(cases: Mapping[str, Mapping[str, Curves]]) -> Plot:
    """Stagewise regression, the lasso and the monotone lasso, in a panel for each case."""
    lines: dict[str, dict[str, Any]] = {
        "stagewise": {"linewidth": 1.2},
        "lasso": {"linestyle": "--", "linewidth": 1.1},
        "monotone lasso": {"linewidth": 7, "alpha": 0.28, "solid_capstyle": "butt"},
    }
    names = dict.fromkeys(name for paths in cases.values() for name in paths["lasso"])
    style = Style(dict(zip(names, PALETTE, strict=False)), {"lasso": 0}, 0, 1.1)
    fig, axes = subplots(1, len(cases), height=3.7, squeeze=False)
    for ax, (title, paths) in zip(axes[0], cases.items(), strict=True):
        for method, line in lines.items():
            style.draw(ax, paths[method], others=False, **line)
        style.set_axes(ax, "lasso", *paths.values())
        ax.set_title(title)
    style.legend(fig, *lines.items())
    return figure(
        fig,
        "Learning “sie” from the invented corpora. As ε shrinks, stagewise regression settles "
        "into the pale band of the monotone lasso. Does the lasso lie in that band too?",
        "Where nothing turns back, all three paths coincide. Where the lasso shrinks a "
        "coefficient, stagewise regression and the monotone lasso hold it level for longer.",
        corpus="",
    )


def convergence(case: str, distances: pd.DataFrame) -> Plot:
    """Distances from the stagewise path, with a row for each ε."""
    fig, ax = subplots(height=3.3, width=4.9)
    colours = [GREY, COLOURS["lasso"], COLOURS["monotone lasso"]]
    for name, colour, line in zip(distances, colours, ["o:", "s-", "^--"], strict=True):
        ax.plot(distances[name].clip(lower=1e-5), line, color=colour, label=name)
    ax.set(xscale="log", yscale="log", ylim=(7e-6, max(1.5, 1.2 * distances.to_numpy().max())))
    ax.invert_xaxis()
    ax.set(xlabel="ε, shrinking to the right", ylabel="distance from stagewise")
    ax.legend(loc="lower left")
    return figure(
        fig,
        f"The distance from the stagewise path for “{case}”, as far as λ = 1. A curve that keeps "
        "falling means that the paths converge. One that levels off high has found a real "
        "difference.",
        "Three distances against the step size, on logarithmic axes. The table below has their "
        "last values.",
    )


def _strongest(side: Side, weights: np.ndarray) -> list[int]:
    """The side's weightiest features, words before punctuation, in its sentence's order."""
    pool: list[int] = side.present.tolist() or list(range(len(weights)))
    chosen = sorted(pool, key=lambda j: (not side.names[j][0].isalpha(), -weights[j]))[:12]
    text = f" {' '.join(side.tokens)} "
    return sorted(chosen, key=lambda j: text.find(f" {side.names[j]} "))


def heatmaps(problem: Problem, matrices: Mapping[str, Coefficients], lam: float) -> Plot:
    """The same corner of four H: features of the sentence, against those of its translation."""
    source, target = problem.source, problem.target
    # The corner must not move with λ, so a fixed fit chooses it.
    mutual = problem.solve("ridge", 4).symmetrized(problem.reverse().solve("ridge", 4)).toarray()
    mutual *= np.outer(target.phi > 0 if len(target.present) else 1, source.phi > 0)
    across, down = _strongest(source, mutual.max(axis=0)), _strongest(target, mutual.max(axis=1))
    fig, axes = subplots(2, 2, height=7.4)
    for ax, (name, coefficients) in zip(axes.flat, matrices.items(), strict=True):
        H = coefficients.toarray()
        corner = np.ma.masked_equal(H[np.ix_(down, across)], 0)
        mesh = ax.pcolor(corner, cmap=_SHADES, norm=BoundaryNorm(_BINS, _SHADES.N, clip=True))
        ax.set_xticks(np.arange(len(across)) + 0.5, [source.names[j] for j in across], rotation=90)
        ax.set_yticks(np.arange(len(down)) + 0.5, [target.names[j] for j in down])
        ax.set(xlim=(0, len(across)), ylim=(len(down), 0))
        ax.set_title(f"{name}: {np.count_nonzero(H) / H.size:.2%}", loc="right")
        ax.tick_params(length=0, labelsize=8.5)
        ax.spines[:].set_visible(True)
    fig.colorbar(mesh, ax=axes, location="bottom", shrink=0.5, label="coefficient", format="{x:g}")
    return figure(
        fig,
        f"A corner of H at λ = {lam:g} and n = 4. Blank cells are exactly zero. Each title gives "
        f"the share of the whole matrix, {H.shape[0]:,} by {H.shape[1]:,}, that is not zero. "
        "Which panel could you read as a dictionary?",
        "Four heatmaps of source against target n-grams. Ridge fills its panel with faint weights "
        "of both signs. The lasso leaves most cells blank, and more still when symmetrized.",
    )
