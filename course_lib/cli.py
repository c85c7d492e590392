"""The `course` command. Each command imports what it needs, so that --help answers at once."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Gradient descent, and when to stop: a course in Jupyter notebooks.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.callback()
def print_any_name() -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # on Windows, redirected output is not UTF-8
        sys.stdout.reconfigure(errors="backslashreplace")


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None


@app.command(context_settings={"ignore_unknown_options": True})
def lab(
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[DIR] [JUPYTERLAB OPTIONS]")
    ] = None,
) -> None:
    """Open the course in JupyterLab.

    With DIR, or outside a checkout, it opens a personal copy. Notebooks that the copy lacks are
    added, and old ones are updated unless you have edited them.
    """
    from course_lib.classroom.student import personal_copy, server

    options = list(arguments or [])
    named = options and not options[0].startswith("-")
    folder = (
        Path(options.pop(0)).expanduser().resolve() if named else personal_copy.default_folder()
    )
    copy(folder)
    server.launch(folder, options)


@app.command()
def copy(folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False)]) -> None:
    """Make or update a personal copy, without opening it. Edited notebooks are never replaced."""
    from course_lib.classroom.student import personal_copy

    with plain_errors():
        copied = personal_copy.copy_course(folder)
    added = f" ({len(copied.added)} notebooks added)" if copied.added else ""
    typer.echo(f"The course is in {folder}{added}")
    if copied.updated:
        typer.echo(f"Updated {len(copied.updated)} notebooks that you had not edited.")
    for name in copied.beside:
        typer.echo(f"You had edited a lesson, so its new version is beside it: {name}")


@app.command()
def doctor() -> None:
    """Check the installation, and say how to fix it."""
    from course_lib.classroom.student.doctor import examine

    healthy = True
    for finding in examine():
        typer.echo(f"{'ok  ' if finding.healthy else 'FAIL'} {finding.part}: {finding.detail}")
        healthy &= finding.healthy
    raise typer.Exit(0 if healthy else 1)


@app.command()
def data(
    data_sets: Annotated[list[str] | None, typer.Argument(metavar="[mnist] [cifar10]")] = None,
) -> None:
    """Download the full data sets: both, or those named.

    They go to the folder in the environment variable COURSE_DATA, or else to your user data folder.
    """
    from course_lib.data import download

    with plain_errors():
        typer.echo(f"The files are in {download(data_sets or [])}, and their checksums are right.")


@app.command()
def check(notebook: Annotated[Path, typer.Argument(exists=True, dir_okay=False)]) -> None:
    """Score your own sheet, by running it from the top."""
    from course_lib.classroom.student.score import report

    with plain_errors():
        typer.echo(report(notebook))


SheetArgument = Annotated[
    str, typer.Argument(help="A sheet's number, such as 03, or the path of your own.")
]


@app.command()
def assign(
    sheet: SheetArgument,
    students: Annotated[
        Path, typer.Option(exists=True, dir_okay=False, help="One name to a line, or a CSV.")
    ],
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder for the notebooks.")],
    seed: Annotated[int, typer.Option(help="Change it for a new set of variants.")] = 0,
    column: Annotated[str, typer.Option(help="The heading of the column with the names.")] = "",
) -> None:
    """Write a sheet for each student, with numbers of their own."""
    from course_lib.classroom.assigning import roster
    from course_lib.classroom.assigning.assign import assign
    from course_lib.classroom.authoring import master

    with plain_errors():
        listed = roster.read_roster(students, column)
        names = list(listed.students)
        written = assign(master.load(sheet), names, out, seed)
    for row in listed.skipped:
        typer.echo(f"Skipped line {row}, which is no student.")
    for row in listed.unidentified:
        typer.echo(f"Line {row} has no identifier, and was read as a student.")
    typer.echo(f"The list has {len(names)} students, from {names[0]} to {names[-1]}.")
    kept = f", and kept the {len(names) - len(written)} that were there" * (
        len(written) < len(names)
    )
    typer.echo(f"Wrote {len(written)} notebooks to {out}{kept}.")


@app.command()
def grade(
    sheet: SheetArgument,
    submissions: Annotated[
        Path, typer.Argument(exists=True, help="A folder or a zip, as your platform exports it.")
    ],
    out: Annotated[
        Path, typer.Option(dir_okay=False, help="The table. The pages go in a folder beside it.")
    ] = Path("grades.csv"),
    assigned: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            file_okay=False,
            help="The folder that `course assign` wrote. Only its variants then get a score.",
        ),
    ] = None,
    seconds: Annotated[
        float, typer.Option(min=1, max=3600, help="The limit for a statement or a check.")
    ] = 30,
    memory: Annotated[float, typer.Option(min=1, max=1024, help="GB for a submission.")] = 2,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Submissions at once. [default: cores, up to 4]")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=1, help="Of the hidden inputs. [default: a secret]")
    ] = None,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Give students' code your files and your network.")
    ] = False,
) -> None:
    """Run each submission in a sandbox, and add it to the marks, feedback and summary."""
    from course_lib.classroom.assigning.assign import issued
    from course_lib.classroom.authoring import master
    from course_lib.classroom.grading.batch import Options, grade, report_folder

    with plain_errors():
        chosen = master.load(sheet)
        variants = issued(chosen, assigned) if assigned else None
        options = Options(not no_sandbox, seconds, memory, jobs or Options.jobs, seed, variants)
        try:
            statuses = grade(chosen, submissions, out, options)
        except KeyboardInterrupt:
            typer.echo("Interrupted. The same command will carry on from here.", err=True)
            raise typer.Exit(130) from None
    typer.echo(", ".join(f"{count} {status}" for status, count in statuses.most_common()) + ".")
    typer.echo(f"Wrote {out}. Start with {report_folder(out) / 'summary.html'}.")


@app.command()
def site(
    out: Annotated[Path, typer.Option(file_okay=False, help="A new folder, or an earlier site.")],
) -> None:
    """Build a static book of the lessons, sheets, guides and library."""
    from course_lib.classroom.publishing.site import build

    with plain_errors():
        typer.echo(f"Open {build(out)}")


@app.command()
def rebuild(notebooks: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False)]) -> None:
    """For authors: run lessons or masters again and store them."""
    from course_lib.classroom.authoring.rebuild import rebuild

    with plain_errors():
        for path in notebooks:
            for written in rebuild(path):
                typer.echo(f"Wrote {written}")
