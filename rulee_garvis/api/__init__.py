"""The Python API. ``rulee_garvis`` exports its names, and loads each module at its first use."""
