"""A scene as SVG inside a page. It needs no extra."""

from html import escape

import numpy as np

from clumps.model.arrays import Floats
from clumps.views.scene import Dot, Label, Scene

_PIXELS_PER_POINT = 4 / 3


def figure_html(scene: Scene) -> str:
    parts = [
        f'<polygon points="{_points(corners)}" fill="{colour}" opacity="{opacity:.2f}"/>'
        for corners, colour, opacity in scene.patches
    ]
    parts += [
        f'<polyline points="{_points(points)}" fill="none" stroke="{colour}" '
        f'stroke-width="{width:.2f}" opacity="{opacity:.2f}"/>'
        for points, colour, width, opacity in scene.strokes
    ]
    parts += map(_dot, scene.dots)
    parts += map(_label, scene.labels)
    box = f"0 {-scene.height:.0f} {scene.width:.0f} {scene.height:.0f}"
    return (
        f'<figure style="margin:0"><svg viewBox="{box}" role="img" '
        f'aria-label="{escape(scene.title)}" font-family="sans-serif" style="background:white;'
        f'display:block;width:100%;max-width:{scene.width * _PIXELS_PER_POINT:.0f}px">'
        f"{''.join(parts)}</svg><figcaption><small>{escape(scene.caption)}</small></figcaption>"
        "</figure>"
    )


def _points(points: Floats) -> str:
    return " ".join(f"{x:.1f},{-y:.1f}" for x, y in points.tolist())


def _dot(dot: Dot) -> str:
    x, y, radius = dot.x, -dot.y, dot.radius
    shapes = f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="{dot.colours[0]}"/>'
    turns = np.linspace(0, 2 * np.pi, len(dot.colours) + 1)
    rim = [f"{x + radius * np.cos(turn):.1f} {y - radius * np.sin(turn):.1f}" for turn in turns]
    for part, colour in enumerate(dot.colours[1:], 1):
        arc = f"A{radius:.1f} {radius:.1f} 0 0 0 {rim[part + 1]}"
        shapes += f'<path d="M{x:.1f} {y:.1f}L{rim[part]}{arc}Z" fill="{colour}"/>'
    return f'<g class="dot"><title>{escape(dot.name)}</title>{shapes}</g>'


def _label(label: Label) -> str:
    return (
        f'<text x="{label.x:.1f}" y="{-label.y:.1f}" font-size="{label.size:.1f}" '
        f'fill="{label.colour}" font-weight="{"bold" if label.bold else "normal"}" '
        f'text-anchor="{"start" if label.align == "left" else "middle"}" '
        'dominant-baseline="central" stroke="white" stroke-width="1.5" stroke-opacity="0.7" '
        f'paint-order="stroke" pointer-events="none">{escape(label.text)}</text>'
    )
