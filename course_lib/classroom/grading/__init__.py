"""From a class's files to its table of grades and its feedback."""
