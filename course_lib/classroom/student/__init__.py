"""What a student runs: a personal copy, JupyterLab, the doctor and the score."""
