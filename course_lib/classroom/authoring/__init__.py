"""Masters, the sheets that are made from them, and rebuilding a notebook."""
