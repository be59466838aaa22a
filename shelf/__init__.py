"""Shelf Workbook: a course on extending AI agents."""

__version__ = "1.1.0"
