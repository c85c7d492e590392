"""Figures for lesson 00."""

from course_lib import data, stopping
from course_lib.display import Lab, Reading
from course_lib.display.controls import slider
from course_lib.labs.shared.digits import accuracy_on_test_set, first_digits, training_panels

__all__ = ["first_digits"]  # the lesson takes it from here


def replay_lab() -> Lab:
    digits = data.mnist_sample(7, 9)
    total = stopping.fit(digits.X_train, digits.y_train).updates
    figure, paint = training_panels(xlim=(0, 1.05 * total))

    def draw(updates: int) -> Reading:
        model = stopping.fit(digits.X_train, digits.y_train, max_updates=updates)
        paint(model)
        stopped = model.status == "stopped"
        return Reading(
            f"After {updates} updates: {accuracy_on_test_set(model, digits):.1%} of unseen digits "
            f"right. {'Stopped.' if stopped else 'Still learning.'}",
            solved=stopped,
        )

    return Lab(
        figure,
        draw,
        goal="Drag the slider until the method stops itself. When did the accuracy stop improving?",
        lesson="One example reached a margin of 1, and that was the whole test. It cost nothing, "
        "because the method computes each margin anyway. The accuracy had levelled off by about "
        "update 60.",
        alt="Left: the weights as an image, in which a 9's closed loop emerges in blue. Right: "
        "the margins of the examples so far, fanning upwards towards the stopping line at 1.",
        updates=slider("updates", range(total + 1), start=60),
    )
