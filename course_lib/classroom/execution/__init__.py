"""Run one notebook's code apart from the grader, and judge what it answered."""
