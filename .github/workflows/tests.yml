name: tests
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the upgrade tests build earlier releases
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install
        run: |
          python -m venv .venv
          source .venv/*/activate
          python -m pip install --quiet --editable '.[test,grade,review]'
      - name: Unit tests
        run: |
          source .venv/*/activate
          python -m pytest tests/unit
      # A test skips, with its reason, if the runner lacks what it needs. .ci/run allows no skip.
      - name: Tests with real git and real programs
        # Only Linux is known to pass these. Remove this line once the others do.
        continue-on-error: ${{ runner.os != 'Linux' }}
        run: |
          source .venv/*/activate
          python -m pytest -n auto --dist loadgroup tests/git tests/system
