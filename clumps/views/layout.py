"""Where the nodes of a picture go. Nothing here is random, so a picture can be made again."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from clumps.model.arrays import Flags, Floats, Indices, Longs

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_ROUNDS = 150


def sunflower(count: int) -> Floats:
    """Points that fill the unit disc evenly."""
    turns = np.arange(count) * _GOLDEN_ANGLE
    radii = np.sqrt((np.arange(count) + 0.5 * (count > 1)) / max(count, 1))
    return np.column_stack([radii * np.cos(turns), radii * np.sin(turns)])


def stress_layout(count: int, sources: Indices, targets: Indices, lengths: Floats) -> Floats:
    """igraph's Kamada-Kawai layout of each component, packed, and turned to lie on its side."""
    import igraph

    ends = np.column_stack([sources, targets]).tolist()
    components = igraph.Graph(count, ends, edge_attrs={"length": lengths.tolist()}).components()
    points, radii = np.zeros((count, 2)), np.full(len(components), 0.5)
    for place, (nodes, part) in enumerate(zip(components, components.subgraphs(), strict=True)):
        if len(nodes) > 1:
            layout = part.layout_kamada_kawai(weights="length", maxiter=30 * len(nodes))
            own = np.array(layout.coords) - np.mean(layout.coords, axis=0)
            # Each component gets an area in proportion to its nodes.
            radii[place] *= np.sqrt(len(nodes))
            points[nodes] = own * (radii[place] - 0.35) / np.hypot(*own.T).max()
    if len(components) > 1:
        ranks = np.argsort(np.argsort(-radii, kind="stable"))
        points += packed(sunflower(len(radii))[ranks], radii)[components.membership]
    points -= points.mean(axis=0)
    turned: Floats = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]
    return turned


def gathered(points: Floats, homes: Longs, areas: Floats, gap: float) -> Floats:
    """Give the points of each home a disc of their own, and pack the discs `gap` apart."""
    sizes = np.bincount(homes)
    radii = np.sqrt(np.bincount(homes, areas) / np.pi)
    centres = np.column_stack([np.bincount(homes, axis) / sizes for axis in points.T])
    places: Floats = packed(centres, radii + np.where(sizes > 1, gap / 2, gap / 8))[homes]
    for home in np.flatnonzero(sizes > 1):
        inside = np.flatnonzero(homes == home)
        slots = sunflower(len(inside)) * radii[home]
        # The greatest sum of dot products is the least sum of squared distances, at any scale.
        closeness = (points[inside] - centres[home]) @ slots.T
        places[inside] += slots[linear_sum_assignment(closeness, maximize=True)[1]]
    return places


def packed(centres: Floats, radii: Floats) -> Floats:
    """Draw discs together until they touch, keeping their arrangement as far as can be."""
    reach = np.sqrt((radii**2).sum())
    centred = centres - centres.mean(axis=0)
    places: Floats = reach * (
        1.5 * centred / (np.abs(centred).max() or 1) + 0.01 * sunflower(len(radii))
    )
    first, second = np.triu_indices(len(radii), 1)
    clear = radii[first] + radii[second]
    # The smaller of two discs gives way.
    share = radii[second] ** 2 / (radii[first] ** 2 + radii[second] ** 2)
    for round_ in range(2 * _ROUNDS):
        if round_ < 1.6 * _ROUNDS:
            places *= 0.99
        apart = places[first] - places[second]
        distance = np.hypot(*apart.T)
        hit = np.flatnonzero(distance < clear)
        push = apart[hit] * (clear[hit] / np.maximum(distance[hit], 1e-9) - 1)[:, None]
        np.add.at(places, first[hit], 0.8 * push * share[hit, None])
        np.add.at(places, second[hit], 0.8 * push * (share[hit, None] - 1))
    return places


def fitted(points: Floats, margins: Floats, width: float, height: float) -> Floats:
    """Stretch points over a canvas, leaving each its margins to the left and right, up and down."""
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    # A layout that is nearly a line stays one.
    reach = np.maximum(span, span.max() / 2) if span.any() else np.ones(2)
    shares = (points - low + (reach - span) / 2) / reach
    edge = margins.max(axis=0)
    places: Floats = edge + shares * np.maximum([width, height] - 2 * edge, 1)
    return places


def separated(centres: Floats, halves: Floats, width: float, height: float) -> Floats:
    """Nudge boxes apart, within the canvas. `halves` are half their widths and heights."""
    places = centres + 0.1 * sunflower(len(centres))
    for _ in range(_ROUNDS):
        first, second, depth = _collisions(places, halves)
        if not len(first):
            break
        along = depth == depth.min(axis=1, keepdims=True)
        push = np.copysign((0.5 * depth + 0.1) * along, places[first] - places[second])
        np.add.at(places, first, push)
        np.add.at(places, second, -push)
        places = np.clip(places, halves, np.maximum([width, height] - halves, halves))
    return places


def uncovered(centres: Floats, halves: Floats) -> Flags:
    """The boxes to keep so that none overlap, where the earlier one always wins."""
    keep = np.ones(len(centres), np.bool_)
    if len(centres):
        first, second, _ = _collisions(centres, halves)
        for earlier, later in sorted(zip(first.tolist(), second.tolist(), strict=True)):
            keep[later] &= not keep[earlier]
    return keep


def _collisions(centres: Floats, halves: Floats) -> tuple[Longs, Longs, Floats]:
    """The pairs of boxes that overlap, the earlier box first, and by how much on each axis."""
    tree = KDTree(centres / halves.max(axis=0))
    first, second = tree.query_pairs(2, p=np.inf, output_type="ndarray").T
    depth = halves[first] + halves[second] - np.abs(centres[first] - centres[second])
    hit = (depth > 0).all(axis=1)
    return first[hit], second[hit], depth[hit]
