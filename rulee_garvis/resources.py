"""The version, and where the bundled folders are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

VERSION = "0.1.0"
ASSETS = _ROOT / "assets"
SAMPLE_DATA = _ROOT / "sample_data"
