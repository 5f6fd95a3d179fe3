"""Where interpreters, environments and reusable results are kept."""

import os
from pathlib import Path

import platformdirs


def cache_root() -> Path:
    chosen = os.environ.get("HARNESS_CACHE_DIR")
    root = Path(chosen) if chosen else platformdirs.user_cache_path("sklearn-harness")
    return root.expanduser().resolve()
