from clumps.model.nearest import Nearest, locally_scaled  # noqa: F401
