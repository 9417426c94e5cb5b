"""The notebook's tables and pictures. You need not change this file."""

import textwrap

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.ticker import MaxNLocator

BLUE, ORANGE = "#0072b2", "#d55e00"  # told apart with any kind of colour vision
LINE_COLOURS = (BLUE, ORANGE, "#009e73")
LINE_STYLES = ("-", "--", "-.")


def show_table(rows):
    """Print {row name: {column name: number}}."""
    columns = list(next(iter(rows.values())))
    left = max(len(name) for name in rows)
    widths = [max(len(column), 6) + 2 for column in columns]
    print(" " * left + "".join(map(str.rjust, columns, widths)))
    for name, row in rows.items():
        cells = [_cell(row[column]) for column in columns]
        print(name.ljust(left) + "".join(map(str.rjust, cells, widths)))


def _cell(value):
    return str(value) if isinstance(value, int) else f"{np.asarray(value).item():.3f}"


def show_messages(heading, messages, probabilities=None):
    print(heading)
    for row, message in enumerate(messages):
        score = "" if probabilities is None else f"P(aid) = {probabilities[row]:.2f}  "
        line = f"- {score}[{message.genre}] {message.text}"
        print(textwrap.fill(line, 100, subsequent_indent="    ", max_lines=3))
    print()


def _axes(title, xlabel, ylabel="", size=(7, 3.6)):
    _, axes = plt.subplots(figsize=size, layout="constrained")
    axes.set(title=title, xlabel=xlabel, ylabel=ylabel)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def plot_curves(x, curves, *, title, xlabel, ylabel, ylim=None, level=None):
    """One line for each entry of {label: heights}, and a dotted line at the height `level`."""
    axes = _axes(title, xlabel, ylabel)
    for number, (label, heights) in enumerate(curves.items()):
        style, colour = LINE_STYLES[number % 3], LINE_COLOURS[number % 3]
        axes.plot(x, heights, style, color=colour, label=label)
    if level is not None:
        axes.axhline(level, color="grey", linestyle=":", linewidth=1)
    axes.set_ylim(ylim)
    axes.xaxis.set_major_locator(MaxNLocator(steps=[1, 2, 5, 10], integer=True, min_n_ticks=4))
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    plt.show()


def plot_bars(labels, values, *, title, xlabel, centre=0):
    """Bars that grow from `centre`: orange to the right (aid), blue to the left (not aid)."""
    lengths = np.ravel(values) - centre
    axes = _axes(title, xlabel, size=(7, 1.2 + 0.24 * len(labels)))
    colours = [ORANGE if length > 0 else BLUE for length in lengths]
    axes.barh(range(len(labels)), lengths, left=centre, color=colours, tick_label=labels)
    axes.axvline(centre, color="black", linewidth=0.8)
    axes.use_sticky_edges = False
    axes.invert_yaxis()
    plt.show()


def plot_downhill(loss_at, gradient_at):
    """Contours of a loss over two weights, with arrows that point against its gradient."""
    axes = _axes("Minus the gradient points downhill", "$w_1$", "$w_2$", size=(5.6, 4.4))
    fine, coarse = np.linspace(-3, 3, 31), np.linspace(-2.5, 2.5, 8)
    heights = [[loss_at(np.array([w1, w2])) for w1 in fine] for w2 in fine]
    contours = axes.contourf(fine, fine, np.squeeze(heights), levels=14, cmap="Blues")
    slopes = np.array([[gradient_at(np.array([w1, w2])) for w1 in coarse] for w2 in coarse])
    axes.quiver(coarse, coarse, -slopes[..., 0], -slopes[..., 1], color=ORANGE, angles="xy")
    axes.set_aspect("equal")
    plt.colorbar(contours, label="loss")
    plt.show()


def plot_confidence(probabilities):
    """A histogram for each entry of {model: probabilities}."""
    axes = _axes("How sure is each model?", "P(aid)", "dev messages")
    axes.hist(
        list(probabilities.values()),
        bins=np.linspace(0, 1, 11),
        label=list(probabilities),
        color=LINE_COLOURS[: len(probabilities)],
    )
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    plt.show()


def plot_confusion(y_true, y_pred, names, *, title):
    counts = np.zeros((len(names), len(names)), dtype=int)
    np.add.at(counts, (y_true, y_pred), 1)
    axes = _axes(title, "predicted", "true", size=(4.4, 3.6))
    axes.imshow(counts, cmap="Blues", vmin=0)
    axes.set_xticks(range(len(names)), names)
    axes.set_yticks(range(len(names)), names)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if count > 0.6 * counts.max() else "black"
        axes.text(column, row, count, ha="center", va="center", color=colour)
    plt.show()
