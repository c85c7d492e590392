"""The course's library. The mathematics is in `data`, `losses`, `optimize`, `pac`, `stopping`."""

__version__ = "0.2.0"
