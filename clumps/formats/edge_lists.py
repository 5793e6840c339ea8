"""Reading delimited edge lists: CSV, TSV, SNAP, KONECT, .abc, .ncol and BLAST tables."""

import ast
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clumps.formats.assembly import (
    EDGE_TYPES,
    TRUTHS,
    Draft,
    graph_of_arcs,
    numbered,
    wanted_weight,
)
from clumps.formats.headers import (
    BOOKKEEPING,
    are_numbered,
    column_place,
    has_edge_header,
    head_column,
    holds_numbers,
    key_of,
    listed,
    named_ends,
)
from clumps.formats.matrices import matrix_shape, read_matrix
from clumps.formats.names import unguarded
from clumps.formats.numbers import as_numbers, is_count, is_number, not_a_weight
from clumps.formats.request import Request, at_line, shown
from clumps.formats.tables import Table
from clumps.model.arrays import Flags, Floats, Indices
from clumps.model.errors import InputError
from clumps.model.graph import RelevanceGraph
from clumps.model.weights import AUTO, resolve_weight

# From this size on, pyarrow's speed repays its import.
LARGE_BYTES = 400_000
MAX_COLUMNS = 5_000
# What a column `type` or `directed` may hold, and whether each means both ways.
TYPE_CELLS = EDGE_TYPES | {word: not directed for word, directed in TRUTHS.items()}
_DIRECTION = re.compile(r"[#%\s]*(undirected|directed|sym|asym|bip)\b", re.IGNORECASE)
_KONECT = re.compile(r"%\s*(sym|asym|bip)\s")
# Seconds or milliseconds since 1970, from 1990 to 2040.
_TIMES = (range(631_000_000, 2_209_000_000), range(631_000_000_000, 2_209_000_000_000))


class Layout(NamedTuple):
    """Where things are in an edge list. `header` is the top row, if that is one."""

    header: list[str] | None
    width: int
    source: int
    target: int
    weight: int | None
    edge_type: int | None = None
    # In Cytoscape's edge table, both ends are in one cell, `a (pp) b`, and this column holds `pp`.
    interaction: int | None = None


class Edges(NamedTuple):
    nodes: list[str]
    ends: Sequence[Indices]
    weights: Floats | None
    # What the Type column says.
    undirected: Flags | None


def read_table(request: Request) -> RelevanceGraph:
    """An edge list or an adjacency table, whichever the text is."""
    table = Table(request, " " if _KONECT.match(request.data[:80].decode("latin-1")) else None)
    chosen = request.source is not None or request.target is not None
    if not chosen and _stated(table) is None and (shape := matrix_shape(table)):
        return read_matrix(table, shape)
    if table.head and "{" in table.sample[0] and table.sample[0].rstrip().endswith("}"):
        return _read_with_dicts(table)
    header = has_edge_header(table)
    if header and not table.hashtags:
        table.hashtags = True
        table.restart(table.head[0].line)
    return _read(table, _layout(table, header), _stated(table))


def read_abc(request: Request) -> RelevanceGraph:
    """MCL's .abc and LGL's .ncol, which are undirected unless someone says otherwise."""
    spaced = request.format == "ncol" or b"\t" not in request.data
    table = Table(request, " " if spaced else "\t", quoted=False)
    stated = _stated(table)
    if stated is None and request.directed is None:
        stated = True
    return _read(table, _layout(table, has_edge_header(table)), stated)


def read_blast(request: Request) -> RelevanceGraph:
    """BLAST's or DIAMOND's table of hits. The best bit score of each ordered pair counts."""
    table = Table(request, quoted=False)
    request.repeats = request.repeats or "max"
    header = bool(table.head) and not any(map(is_number, table.head[0].cells))
    names = table.head[0].cells if header else [""] * table.width
    for comment in table.comments:
        if comment.startswith("# Fields:") and not header:
            names = [name.strip() for name in comment[9:].split(",")]
    keys = list(map(key_of, names))
    if request.weight == AUTO and table.head:
        if "bitscore" not in keys and (any(keys) or len(keys) < 12):
            raise InputError(
                "the bit score is not where BLAST's table has it by default, in column 12; "
                "name its column with weight="
            )
        request.weight = keys.index("bitscore") if "bitscore" in keys else 11
    return _read(table, _layout(table, header), False)


def _stated(table: Table) -> bool | None:
    """Whether a comment calls the graph undirected; None if none says."""
    for comment in table.comments:
        if word := _DIRECTION.match(comment):
            return word[1].lower() not in ("directed", "asym")
    return None


def _layout(table: Table, has_header: bool) -> Layout:
    request = table.request
    header = table.head[0].cells if has_header else None
    names = _with_row_names(table, header) if header else _names_in_comment(table)
    width = len(names) if names else max(table.width, 2)
    if width > MAX_COLUMNS:
        raise InputError(
            f"an edge list has at most {MAX_COLUMNS:,} columns, and this table has {width:,}; "
            "give format='adjacency' or kind='points' if it is one of those"
        )
    named = bool(names)
    # Under pandas' 0, 1, 2 or R's V1, V2, V3 the columns are as good as unnamed.
    serial = bool(names) and are_numbered([name for name in names or () if name])
    names = names or [f"column {place + 1}" for place in range(width)]
    columns = [head_column(table, place, has_header) for place in range(width)]
    joined = _joined_ends(request, names, columns)
    source, target = (joined[0], joined[0]) if joined else _ends(request, names, columns, named)
    rest = [place for place in range(width) if place not in (source, target) and names[place]]
    edge_type = next((i for i in rest if _states_direction(names[i], columns[i])), None)
    rest = [place for place in rest if place != edge_type]
    weight = None
    if request.weight not in (AUTO, None):
        weight = column_place(request.weight, names, "weight")
    elif request.weight == AUTO and named and not serial:
        rest = [place for place in rest if key_of(names[place]) not in BOOKKEEPING]
        numeric = [names[place] for place in rest if holds_numbers(columns[place])]
        try:
            name = resolve_weight(
                wanted_weight(request, numeric), [names[i] for i in rest], numeric
            )
        except InputError as error:
            hint = "" if any(named_ends(names)) else _other_kind([columns[i] for i in rest])
            raise InputError(f"{error}{hint}") from None
        if names.count(name) > 1:
            raise InputError(f"two columns are named {name!r}; give the number of one as weight=")
        weight = None if name is None else names.index(name)
    elif request.weight == AUTO and rest:
        weight = _unnamed_weight(table, rest, columns)
    table.describe("edge list", has_header)
    if named:
        request.notes.append(f"from {names[source]!r} to {names[target]!r}")
    request.notes.append("unweighted" if weight is None else f"weights from {names[weight]!r}")
    return Layout(header, width, source, target, weight, edge_type, joined and joined[1])


def _states_direction(name: str, cells: list[str]) -> bool:
    words = {"type": EDGE_TYPES, "directed": TYPE_CELLS}.get(key_of(name), {})
    return not words.keys().isdisjoint(map(str.lower, cells))


def _with_row_names(table: Table, header: list[str]) -> list[str]:
    """A name for every column. R's write.table gives none to its row names."""
    body = table.head[1:]
    if body and all(len(row.cells) == len(header) + 1 for row in body):
        firsts = [row.cells[0] for row in body]
        quoted = table.sample[-1].startswith('"') and all(map(is_count, firsts))
        if quoted or (len(body) > 1 and are_numbered(firsts)):
            return ["", *header]
    return header


def _names_in_comment(table: Table) -> list[str] | None:
    """The names of the columns, where the last comment above the rows gives them."""
    line = table.comments[-1].lstrip("#% ") if table.comments else ""
    for names in (line.split(table.separator), line.split()):
        if len(names) == table.width and None not in named_ends(names):
            return [name.strip() for name in names]
    return None


def _joined_ends(
    request: Request, names: list[str], columns: list[list[str]]
) -> tuple[int, int] | None:
    """The places of the name and the interaction, if this is Cytoscape's edge table."""
    if request.source is not None or not {"name", "interaction"} <= set(names):
        return None
    name, interaction = names.index("name"), names.index("interaction")
    pairs = zip(columns[name], columns[interaction], strict=True)
    return (name, interaction) if all(f" ({kind}) " in cell for cell, kind in pairs) else None


def _ends(
    request: Request, names: list[str], columns: list[list[str]], named: bool
) -> tuple[int, int]:
    """The places of the source and the target."""
    asked = {"source": request.source, "target": request.target}
    ends = [None if at is None else column_place(at, names, end) for end, at in asked.items()]
    taken = set(ends)
    if request.weight not in (AUTO, None):
        taken.add(column_place(request.weight, names, "weight"))
    for end, place in enumerate(named_ends(names) if named else ()):
        if ends[end] is None and place not in taken:
            ends[end] = place
    free = [place for place in range(len(names)) if place not in {*taken, *ends}]
    if ends == [None, None] and {"id", "label"} <= set(map(key_of, names)):
        raise InputError(
            "with the columns id and label, this looks like a table of nodes; "
            "give the table of edges, or name the ends with source= and target="
        )
    free = [place for place in free if key_of(names[place]) != "weight"]
    needed = ends.count(None)
    if named:
        weight = resolve_weight(AUTO, [names[place] for place in free])
        for spare in ({weight}, {name for name in names if key_of(name) in BOOKKEEPING}):
            kept = [place for place in free if names[place] not in spare]
            free = kept if len(kept) >= needed else free
    source, target = (free.pop(0) if end is None and free else end for end in ends)
    if source is None or target is None or source == target:
        raise InputError(
            f"an edge list needs a column for each end, and the columns are {listed(names)}; "
            "name the two with source= and target=, or give separator="
        )
    if named and needed and free and not _are_plainly_ends(columns, source, target, free):
        raise InputError(
            f"cannot tell which of the columns {listed(names)} are the ends of an edge; "
            "name them with source= and target="
        )
    return source, target


def _are_plainly_ends(columns: list[list[str]], source: int, target: int, rest: list[int]) -> bool:
    """Whether two columns are more alike than either is with any of the rest."""

    def likeness(a: int, b: int) -> tuple[bool, int]:
        same_type = holds_numbers(columns[a]) == holds_numbers(columns[b])
        return same_type, len(set(columns[a]) & set(columns[b]))

    rivals = [place for place in rest if not holds_numbers(columns[place])]
    if holds_numbers(columns[source]) != holds_numbers(columns[target]) and rivals:
        return False
    ours = likeness(source, target)
    return all(likeness(end, other) <= ours for end in (source, target) for other in rivals)


def _unnamed_weight(table: Table, rest: list[int], columns: list[list[str]]) -> int | None:
    konect = bool(table.comments and _KONECT.match(table.comments[0]))
    if len(rest) > 1 and not konect:
        problem = f"there are {len(columns)} columns and no header to say which is the weight"
    elif table.request.format not in ("abc", "ncol") and _are_times(columns[rest[0]]):
        problem = f"column {rest[0] + 1} looks like Unix times, not weights"
    else:
        return rest[0]
    hint = _other_kind([columns[place] for place in rest])
    raise at_line(
        table.head[0].line,
        f"{problem}; name its column with weight=, or give weight=None for no weights{hint}",
    )


def _other_kind(spare: list[list[str]]) -> str:
    """A hint at what else a table may hold that has these columns beside two ends."""
    numeric = sum(map(holds_numbers, spare))
    if numeric >= 10:
        return "; for other data give format='blast', format='adjacency' or kind='points'"
    if numeric:
        return "; for other data give kind='points' or format='adjacency'" if len(spare) > 1 else ""
    return "; give kind='baskets' if each line lists things that go together"


def _are_times(cells: list[str]) -> bool:
    seconds = [cell.partition(".")[0] for cell in cells]
    return any(all(is_count(cell) and int(cell) in era for cell in seconds) for era in _TIMES)


def _read(table: Table, layout: Layout, stated: bool | None) -> RelevanceGraph:
    edges = None
    if len(table.request.data) >= LARGE_BYTES and layout.interaction is None:
        from clumps.formats.large_tables import regular_edges

        edges = regular_edges(table, layout)
    nodes, ends, weights, types = edges or _edges_by_row(table, layout)
    if any(re.match(r"%\s*bip\s", comment) for comment in table.comments[:1]):
        # KONECT numbers each side of a two-mode graph from 1.
        sides = zip(("left", "right"), ends, strict=True)
        nodes, ends = numbered(*([f"{side} {nodes[i]}" for i in end] for side, end in sides))
    return graph_of_arcs(table.request, nodes, ends, weights, stated if types is None else types)


def _edges_by_row(table: Table, layout: Layout) -> Edges:
    header, width, source, target, weight, edge_type, interaction = layout
    lines, sources, targets, weights, types = [], [], [], [], []
    for row in table.rows(header is not None):
        cells = row.cells
        # Files that were joined end to end repeat their header.
        if cells == header:
            continue
        if len(cells) != width:
            cells = row.padded(width)
        start, end = cells[source], cells[target]
        if interaction is not None:
            start, _, end = start.partition(f" ({cells[interaction]}) ")
        if not (start and end):
            raise at_line(
                row.line,
                f"an edge needs two ends, and here is only {listed(row.cells)}; "
                "complete or remove the line, or give separator=",
            )
        lines.append(row.line)
        sources.append(start)
        targets.append(end)
        if weight is not None:
            weights.append(cells[weight])
        if edge_type is not None:
            types.append(cells[edge_type].lower() or "directed")
    if header:
        sources, targets = list(map(unguarded, sources)), list(map(unguarded, targets))
    numbers = None
    if weight is not None:
        mark = table.decimal_mark(zip(lines, weights, strict=True))
        numbers = as_numbers(weights, lambda i: at_line(lines[i], not_a_weight(weights[i])), mark)
    if odd := next((word for word in types if word not in TYPE_CELLS), None):
        problem = f"the type {shown(odd)} is neither Directed nor Undirected; correct it"
        raise at_line(lines[types.index(odd)], problem)
    undirected = np.array([TYPE_CELLS[word] for word in types]) if types else None
    return Edges(*numbered(sources, targets), numbers, undirected)


def _read_with_dicts(table: Table) -> RelevanceGraph:
    """What networkx's write_edgelist writes by default: `a b {'weight': 2}`."""
    draft = Draft(table.request)
    draft.request.notes.append("edge list of networkx")
    for number, line in table.lines():
        if not line.strip() or line.startswith("#"):
            continue
        ends, brace, rest = line.partition("{")
        try:
            source, target = ends[:-1].split(ends[-1:] if ends[-1:] != " " else None)
            values = dict(ast.literal_eval(re.sub(r"np\.\w+\(", "(", brace + rest.strip())))
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            problem = "expected two names and a dict of plain values; correct the line"
            raise at_line(number, problem) from None
        edge = draft.add_edge(source, target)
        for name, value in values.items():
            draft.edge_values[str(name)][edge] = value
    return draft.graph(None)
