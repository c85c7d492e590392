"""The course in other forms than notebooks."""
