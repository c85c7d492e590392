"""Okabe and Ito's palette, which survives the common kinds of colour blindness."""

BLUE, RED, GREEN, PURPLE, ORANGE = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"
INK, GREY, PALE = "#222222", "#777777", "#C8CDD2"
