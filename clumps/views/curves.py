"""Charts of a choice: the threshold's profile, and the candidates for k."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from clumps.analysis.profiles import Profile
from clumps.views.canvas import axes_for, set_headings
from clumps.views.html import estimate_headline
from clumps.views.scene import GREY, INK, colour_of
from clumps.views.text import number, rule_text

if TYPE_CHECKING:
    from clumps.neighbors.estimate import KEstimate

_SHARES = {"coverage": "in a clump", "largest": "in the largest", "overlap": "in several"}
_MAX_BARS = 30


def plot_profile(profile: Profile, ax: Any = None) -> Any:
    """Shares of the nodes on the left axis, and the number of clumps on the right."""
    ax = axes_for(ax, 540, 340)
    from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, PercentFormatter

    columns, rule = profile.to_columns(), profile.rule
    thresholds = columns["threshold"]
    lines = []
    for place, (name, label) in enumerate(_SHARES.items()):
        if name != "overlap" or rule.overlap:
            style = {"marker": "o^s"[place], "markersize": 3.5, "color": colour_of(place)}
            lines += ax.plot(thresholds, columns[name], label=f"nodes {label}", **style)
    counts = ax.twinx()
    lines += counts.plot(thresholds, columns["clumps"], ".--", color=INK, label="clumps")
    lines.append(ax.axvline(rule.threshold, color=colour_of(3), linewidth=1, label="chosen"))
    most = max([1, *columns["clumps"]])
    counts.set(ylabel="number of clumps", ylim=(-0.03 * most, 1.05 * most))
    counts.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xscale="log", xlabel=f"threshold per {rule.per}", ylabel="share of nodes")
    ax.set_ylim(-0.03, 1.05)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    low, high = ax.get_xlim()
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)) if high > 8 * low else MaxNLocator(6))
    ax.xaxis.set_major_formatter(lambda value, _: number(value))
    ax.xaxis.set_minor_locator(NullLocator())
    # Under the axis, since the curves may lie anywhere.
    below = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 4.5}
    ax.legend(handles=lines, ncols=len(lines), frameon=False, fontsize=8, columnspacing=1, **below)
    set_headings(ax, "Clumps across thresholds", f"Chosen: {rule_text(rule)}.")
    return ax


def plot_candidates(estimate: KEstimate, ax: Any = None) -> Any:
    """A bar for each plausible k. A method that has no scores shows its groups' sizes."""
    ax = axes_for(ax, 460, 300)
    if estimate.score is None:
        sizes = estimate.clumping.sizes[:_MAX_BARS]
        ax.bar(range(len(sizes)), sizes, color=colour_of(0))
        ax.set(xlabel="group", ylabel="size")
        ax.locator_params(integer=True)
        caption = "This method weighs no other k. The bars are its largest groups."
    else:
        levels = sorted([(estimate.k, estimate.score), *estimate.candidates])
        colours = [colour_of(0) if k == estimate.k else GREY for k, _ in levels]
        bars = ax.bar([f"{k:,}" for k, _ in levels], [s for _, s in levels], 0.6, color=colours)
        ax.bar_label(bars, fmt="%.3g", fontsize=8)
        ax.set(xlabel="k", ylabel="score", xlim=(-1, len(levels)))
        caption = "The higher the score, the more that number of groups stands out."
    ax.spines[["top", "right"]].set_visible(False)
    set_headings(ax, estimate_headline(estimate), caption)
    return ax
