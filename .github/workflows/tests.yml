name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tox:
    name: ${{ matrix.env }} on ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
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
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: requirements.lock
      - name: Install the compilers that the targets' tests use
        if: startsWith(matrix.env, 'py')
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends clang fp-compiler tcc
      - run: pip install -c requirements.lock tox
      - run: tox -e "${{ matrix.env }}" --skip-missing-interpreters false
