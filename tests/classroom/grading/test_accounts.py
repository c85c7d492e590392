"""Who handed in each file of an export. The students are made up, and the shapes are real."""

import random

import pytest

from course_lib.classroom.grading.accounts import Account
from course_lib.classroom.grading.layout import accounts_of
from course_lib.classroom.grading.matching import Matcher

BLACKBOARD = "Sheet 1_{}_attempt_2026-10-01-12-00-00{}"
EXPORTS = {  # each file's student, as a name and a number
    "canvas": {
        "lovelaceada_LATE_101_9001_sheet-1.ipynb": ("lovelaceada", "101"),
        "jsmith42_107_9007_sheet.ipynb": ("jsmith42", "107"),
        "team_a_109_9009_sheet.ipynb": ("team_a", "109"),
        "team_a_109_9019_hw_1_2_b.zip/x_3_4_y.ipynb": ("team_a", "109"),
        "hoppergrace_105_text.html": ("hoppergrace", "105"),
        "noetheremmy_LATE_106_link.html": ("noetheremmy", "106"),
        "liwei_110_9020_s.ipynb": ("liwei", "110"),
        "liwei_111_9021_s.ipynb": ("liwei", "111"),
        "by email.ipynb": ("by email", ""),
    },
    "one student on canvas": {
        "ada_101_9001_sheet.ipynb": ("ada", "101"),
        "ada_101_9005_sheet-1.ipynb": ("ada", "101"),
    },
    "one student with two notebooks": {
        "ada_101_9001_sheet.ipynb": ("ada", "101"),
        "ada_101_9002_scratch.ipynb": ("ada", "101"),
    },
    "anonymous": {
        "anon_aB3xZ_9010_sheet.ipynb": ("anon_aB3xZ", "aB3xZ"),
        "anon_aB3xZ_9012_notes.pdf": ("anon_aB3xZ", "aB3xZ"),
        "LATE_anon_qWeRt_9011_sheet.ipynb": ("anon_qWeRt", "qWeRt"),
        "anon_12345_9013_sheet.ipynb": ("anon_12345", "12345"),
    },
    "not canvas": {
        "Homework_1_20231234_Ada.ipynb": ("Homework_1_20231234_Ada", ""),
        "Homework_1_20235678_Alan.ipynb": ("Homework_1_20235678_Alan", ""),
        "Homework_1_20239999_Grace.pdf": ("Homework_1_20239999_Grace", ""),
    },
    "not canvas, in lower case": {
        "hw_1_2023_ada.ipynb": ("hw_1_2023_ada", ""),
        "hw_1_2024_alan.ipynb": ("hw_1_2024_alan", ""),
    },
    "moodle": {
        "Default group_assignsubmission_file/s.ipynb": ("Default group", ""),
        "Team B_7_assignsubmission_file/s.ipynb": ("Team B", "7"),
        "Team B_7_assignsubmission_onlinetext/onlinetext.html": ("Team B", "7"),
    },
    "blackboard": {
        BLACKBOARD.format("alovelace", "_sheet.ipynb"): ("alovelace", "alovelace"),
        BLACKBOARD.format("alovelace", ".txt"): ("alovelace", "alovelace"),
        BLACKBOARD.format("a_turing", "_s_1_2_x.ipynb"): ("a_turing", "a_turing"),
    },
    "a folder each": {
        "all/ann/01.ipynb": ("ann", ""),
        "all/ann/01-Copy1.ipynb": ("ann", ""),
        "all/ann/figures/plot.png": ("ann", ""),
        "all/ann/01_old.ipynb": ("ann", ""),
        "all/ann/Untitled.ipynb": ("ann", ""),
        "all/bo/mine.ipynb": ("bo", ""),
        "all/bo/mine_v2.ipynb": ("bo", ""),
        "all/di/di.ipynb": ("di", ""),
        "all/di/old.ipynb": ("di", ""),
        "all/cy/scan.pdf": ("cy", ""),
    },
    "a folder for each tutorial": {
        "monday/ann.ipynb": ("monday/ann", ""),
        "monday/bo.ipynb": ("monday/bo", ""),
        "friday/cy.ipynb": ("friday/cy", ""),
        "friday/di.pdf": ("friday/di", ""),
    },
    "a folder for late work": {
        "ann/01.ipynb": ("ann", ""),
        "bo/01.ipynb": ("bo", ""),
        "late/cy.ipynb": ("late/cy", ""),
    },
    "one folder": {"ann/01.ipynb": ("ann", ""), "ann/plot.png": ("ann", "")},
}


@pytest.mark.parametrize("layout", EXPORTS)
def test_each_file_goes_to_its_student_and_no_two_students_merge(layout):
    students = EXPORTS[layout]
    accounts = accounts_of(list(students), {})
    assert {file: (x.name, x.number) for file, x in accounts.items()} == students
    pairs = {(accounts[file].key, student) for file, student in students.items()}
    assert len(pairs) == len({key for key, _ in pairs}) == len(set(students.values()))


def test_a_late_file_is_read_as_its_class_was():
    first = accounts_of(list(EXPORTS["not canvas, in lower case"]), {})
    assert accounts_of(["hw_1_2025_cy.ipynb"], first)["hw_1_2025_cy.ipynb"].platform == ""
    first = accounts_of(list(EXPORTS["a folder each"]), {})
    assert accounts_of(["ann/new.ipynb"], first)["ann/new.ipynb"].key == "ann"
    assert accounts_of(["ed/hw1_fixed.ipynb"], first)["ed/hw1_fixed.ipynb"].key == "ed"


def test_random_canvas_classes_are_read_exactly():
    rng, names = random.Random(0), ["liwei", "", "o_neil", "x42", "李伟", "late", "anon"]
    tails = ["s.ipynb", "1_2_3.ipynb", "hw_LATE_4_5_x.ipynb", "a b (1).pdf", "text.html"]
    for _ in range(200):
        people = {str(100 + n): name for n, name in enumerate(rng.sample(names, 2) * 2)}
        files = {
            f"{people[user]}{rng.choice(['', '_LATE'])}_{user}_{n}_{rng.choice(tails)}": user
            for n, user in enumerate([*people, *rng.choices(list(people), k=3)], start=9000)
        }
        assert {file: x.number for file, x in accounts_of(list(files), {}).items()} == files


CLASS = ["Ada Lovelace (101)", "Turing, Alan (at7@x.org)", "Wei Li (3)", "Wei Li (4)", "Zoë O'Neil"]


@pytest.mark.parametrize(
    ("name", "number", "platform", "places"),
    [
        ("lovelaceada", "3", "canvas", [0]),
        ("kingaugusta", "101", "canvas", [0]),
        ("liwei", "4", "canvas", [3]),
        ("Wei Li", "4", "moodle", [2, 3]),
        ("Someone Else", "101", "moodle", []),
        ("Alan Mathison Turing", "9", "moodle", [1]),
        ("at7", "at7", "blackboard", [1]),
        ("aturing", "", "folder", [1]),
        ("oneilzoe", "8", "canvas", [4]),
        ("alan", "", "folder", [1]),
        ("01_Ada_Lovelace_101_460b438df9", "", "", [0]),
        ("sheet_3", "", "", []),
    ],
)
def test_an_account_is_matched_to_the_class_list(name, number, platform, places):
    found = Matcher(CLASS).candidates(Account("", name, number, platform))
    assert found == {CLASS[place] for place in places}
