# This workflow has not been run. actionlint accepts it.
name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: .ci/run
      - run: docker build -t tabkernel . && docker run --rm --init tabkernel tabkernel demo

  desktops:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.13"
          activate-environment: true
      - run: uv pip install --only-binary cryptography . pytest pytest-asyncio pytest-timeout
      - run: >-
          pytest tests/platforms tests/sandbox/test_ordinary_python.py
          tests/sandbox/test_fence.py tests/bridge/test_navigation.py
