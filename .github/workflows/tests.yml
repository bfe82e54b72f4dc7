name: Tests

on:
  push:
    branches: [main]
  pull_request:
    types: [opened, synchronize, reopened, labeled]

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tox:
    name: ${{ matrix.env }} on ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    # Debian has every package that the tests use. Ubuntu 24.04 lacks the `opt` of llvmlite's LLVM.
    container:
      image: python:${{ matrix.python }}-bookworm
      # The tests of clean-up need a first process that reaps orphans.
      options: --init
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { env: py311, python: "3.11", runner: ubuntu-24.04 }
          - { env: py312, python: "3.12", runner: ubuntu-24.04 }
          - { env: py313, python: "3.13", runner: ubuntu-24.04 }
          - { env: py314, python: "3.14", runner: ubuntu-24.04 }
          - { env: py311, python: "3.11", runner: ubuntu-24.04-arm }
          - { env: "lint,types", python: "3.11", runner: ubuntu-24.04 }
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Install the programs that the tests use
        if: startsWith(matrix.env, 'py')
        run: .ci/install
      - run: pip install -c requirements.lock tox
      - run: tox -e "${{ matrix.env }}" --skip-missing-interpreters false

  against:
    name: code against the base branch's
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      # The checkout is the pull request merged into its base, so the first parent is the old build.
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements.lock
      - run: pip install -r requirements.lock && pip install --no-deps -e .
      - run: git diff --quiet HEAD^ -- mica || mica-fuzz run --against HEAD^ --time 5m --deadline 15m --out against
        # The label accepts a loss that is meant. On the job, this key would still leave the check red.
        continue-on-error: ${{ contains(github.event.pull_request.labels.*.name, 'worse code accepted') }}
      - if: ${{ !cancelled() && hashFiles('against/summary.md') != '' }}
        run: cat against/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && hashFiles('against/summary.md') != '' }}
        with:
          name: against
          path: against
          overwrite: true
