"""Pieces that several steps share."""
