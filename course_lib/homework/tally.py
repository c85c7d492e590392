"""A sheet's score, as its student reads it."""

from collections.abc import Collection, Mapping, Sequence

from course_lib.display.colors import BLUE
from course_lib.homework.judges.form import Check, Form
from course_lib.homework.judges.verdict import Feedback, Verdict

HAND_IN = (
    "To hand in, save the notebook, and upload its .ipynb file where your lecturer asks. "
    "File → Download gives you a copy."
)


def tally(
    exercises: Mapping[str, Check],
    verdicts: Mapping[str, Verdict],
    blank: Sequence[int] | None,
    modules: Sequence[str],
    changed: Collection[str] = (),
) -> Feedback:
    """`blank` lists the written exercises without an answer, if that is known. The names in
    `changed` hold something else than when their checks accepted them. `modules` are the
    student's own files, which the notebook imports.
    """
    earned, undecided, lines = 0, 0, [""]
    for name, exercise in exercises.items():
        status = verdicts[name].status
        points = exercise.points * (status == "Correct")
        earned, undecided = earned + points, undecided + exercise.points * (status == "Recorded")
        share = f"{'?' if status == 'Recorded' else points}/{exercise.points or '?'}"
        since = ", when it was checked. It has changed since" * (name in changed)
        lines.append(f"{share}  {name}: {status.lower()}{since}")

    missing = [name for name in exercises if not verdicts[name].is_accepted]
    lines += ["", f"Still to do: {', '.join(missing)}."] if missing else [""]
    if any(isinstance(exercise, Form) for exercise in exercises.values()):
        lines.append("Whether a recorded answer is right is decided when you hand in.")
    lines += [_on_written(blank), _on_handing_in(modules)]

    total = sum(exercise.points for exercise in exercises.values())
    if total:
        pending = f", and {undecided} more to be decided" * bool(undecided)
        heading = f"Score: {earned} of {total} checked points{pending}."
    else:
        heading = f"{len(exercises) - len(missing)} of {len(exercises)} answers are recorded."
    return Feedback(heading, "\n".join(lines), BLUE)


def _on_handing_in(modules: Sequence[str]) -> str:
    if not modules:
        return HAND_IN
    return (
        f"To hand in, save the notebook. It imports {', '.join(modules)}, so put all these files "
        "in one zip, and upload that where your lecturer asks."
    )


def _on_written(blank: Sequence[int] | None) -> str:
    if blank is None:
        return "Written answers are not counted here. Make sure that you have left none blank."
    if not blank:
        return "No written answer is blank in the saved notebook. A person marks those."
    exercises = f"exercise{'s' * (len(blank) > 1)} {', '.join(map(str, blank))}"
    return f"Still to write: {exercises}. This reads the saved notebook, so save before you look."
