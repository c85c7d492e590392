"""From a class list to a copy of a sheet for each student."""
