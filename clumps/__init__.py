"""Find groups in data that has relationships but no coordinates."""

import lazy_loader

# The public names stand in __init__.pyi, and each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
