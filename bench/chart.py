"""Draws times as horizontal bars, in plain SVG."""

import textwrap
from html import escape

COLOURS = ["#999999", "#d55e00", "#e69f00", "#0072b2", "#009e73", "#cc79a7"]
LEFT, WIDTH, BAR, GAP = 110, 640, 12, 10
TOTAL = "Total"

# The seconds of each timed pass, by side.
Bars = dict[str, list[float]]


def longest(*groups: Bars) -> float:
    return max((seconds for bars in groups for times in bars.values() for seconds in times), default=0)


def draw(title: str, caption: str, groups: dict[str, Bars]) -> str:
    """A bar is the first timed pass, and its line spans all. The total has a scale of its own."""
    parts = {name: bars for name, bars in groups.items() if name != TOTAL}
    shapes = [f'<text x="{LEFT}" y="24" font-size="16">{escape(title)}</text>']
    y = 40
    for line in textwrap.wrap(caption, 130):
        shapes.append(f'<text x="{LEFT}" y="{y}">{escape(line)}</text>')
        y += BAR
    for name in sorted(groups, key=lambda name: name != TOTAL):
        scale = WIDTH / ((longest(groups[name]) if name == TOTAL else longest(*parts.values())) or 1)
        shapes.append(f'<text x="{LEFT - 6}" y="{y + BAR - 2}" text-anchor="end">{escape(name)}</text>')
        for index, (side, times) in enumerate(groups[name].items()):
            least, most = LEFT + scale * min(times), LEFT + scale * max(times)
            label = f"{times[0]:.2f} s" if times[0] else "failed:"
            shapes += [
                f'<rect x="{LEFT}" y="{y}" width="{scale * times[0]:.1f}" height="{BAR - 1}"'
                f' fill="{COLOURS[index % len(COLOURS)]}"/>',
                f'<path d="M{least:.1f} {y + BAR / 2 - 0.5}H{most:.1f}" stroke="black"/>',
                f'<text x="{most + 4:.1f}" y="{y + BAR - 2}">{label} {escape(side)}</text>',
            ]
            y += BAR
        y += 3 * GAP if name == TOTAL else GAP
    size = f'width="{LEFT + WIDTH + 140}" height="{y}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="10">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])
