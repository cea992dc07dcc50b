"""Resizing."""

__all__: list[str] = []
