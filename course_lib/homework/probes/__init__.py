"""Call a student's code. These modules know no answers, so they may run beside it."""
