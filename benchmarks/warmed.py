"""Imported by the process that servers are forked from, so that they start with the miner loaded."""

import benchmarks.served  # noqa: F401
from rulee_garvis.study.warming import warm_up

warm_up()
