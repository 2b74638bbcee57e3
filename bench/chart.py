"""Draws times as horizontal bars, in plain SVG."""

from html import escape

COLOURS = ["#999999", "#d55e00", "#e69f00", "#0072b2", "#009e73", "#cc79a7"]
LEFT, WIDTH, BAR, GAP = 100, 640, 12, 10


def draw(title: str, totals: dict[str, float], queries: dict[str, dict[str, float]]) -> str:
    """Takes seconds by side: in total, and for each query. The queries share one scale, and the total has its own."""
    colours = {side: COLOURS[index % len(COLOURS)] for index, side in enumerate(totals)}
    longest = max((seconds for bars in queries.values() for seconds in bars.values()), default=0)
    shapes = [f'<text x="{LEFT}" y="24" font-size="16">{escape(title)}</text>']
    y = 40
    for name, bars in ({"Total": totals} | queries).items():
        full = max(bars.values()) if bars is totals else longest
        shapes.append(f'<text x="{LEFT - 6}" y="{y + BAR - 2}" text-anchor="end">{escape(name)}</text>')
        for side, seconds in bars.items():
            length = WIDTH * seconds / full if full else 0
            shapes.append(f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="{BAR - 1}" fill="{colours[side]}"/>')
            shapes.append(f'<text x="{LEFT + length + 4:.1f}" y="{y + BAR - 2}">{seconds:.2f} s {escape(side)}</text>')
            y += BAR
        y += 3 * GAP if bars is totals else GAP
    size = f'width="{LEFT + WIDTH + 140}" height="{y}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="10">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])
