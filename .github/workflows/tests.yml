name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # A test that needs a program which these machines lack skips, as it does for users.
  CI: ""

jobs:
  linters:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      - run: uv run --locked --group dev ruff check
      - run: uv run --locked --group dev ruff format --check
      - run: uv run --locked --group dev mypy
      - run: uv run --locked --group dev lint-imports

  course:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: ${{ matrix.python }}
      - run: uv run --locked course doctor
      - run: uv run --locked --group dev pytest

  oldest-libraries:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      - run: uv run --resolution lowest-direct --group dev pytest course_lib tests/{claims,data,inputs,losses,optimize,pac,stopping}

  lowest-versions-and-colab:
    # Later versions of Ubuntu stop bubblewrap unless AppArmor is given a profile for it.
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install -y bubblewrap
      - run: uv run --locked --group dev pytest -m slow tests/installation
