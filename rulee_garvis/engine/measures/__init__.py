"""How interesting a rule is: every measure, declared once and computed on demand."""

from rulee_garvis.engine.measures.columns import available, find, ranking, resolve, rule_values, values
from rulee_garvis.engine.measures.measure import Group, Measure
from rulee_garvis.engine.measures.table import MEASURES

__all__ = ["MEASURES", "Group", "Measure", "available", "find", "ranking", "resolve", "rule_values", "values"]
