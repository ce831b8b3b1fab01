"""Plotly figures, built from engine and study objects."""
