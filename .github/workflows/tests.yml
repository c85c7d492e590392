name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # These machines lack the full data sets, so the tests that need them skip, as they do for users.
  CI: ""

jobs:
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
      - run: uv run --locked pytest

  oldest-libraries:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      - run: uv run --resolution lowest-direct pytest course_lib tests/{claims,data,inputs,losses,optimize,pac,stopping}

  lowest-versions-and-colab:
    # Later versions of Ubuntu stop bubblewrap unless AppArmor is given a profile for it.
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install -y bubblewrap
      - run: uv run --locked pytest -m slow tests/installation
