"""Parsing of dates in numeric, English, Arabic and Chinese formats."""

from siyaq.sources.dates.parser import DateParser

__all__ = ["DateParser"]
