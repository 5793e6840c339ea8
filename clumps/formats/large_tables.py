"""A large edge list through pyarrow. Whatever is irregular is left to the row-by-row reader."""

from clumps.formats.edge_lists import Edges, Layout
from clumps.formats.tables import Table


def regular_edges(table: Table, layout: Layout) -> Edges | None:
    return None
