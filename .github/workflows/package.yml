name: Test and package

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, run: ./run }
          - { os: windows-latest, run: ./run.cmd }
          - { os: macos-14, run: ./run }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: ${{ matrix.run }} test

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux package runs only on systems as new as the one that built it.
          - { os: ubuntu-22.04, run: ./run }
          - { os: windows-latest, run: ./run.cmd }
          - { os: macos-14, run: ./run }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Windows'
        run: choco install innosetup --no-progress
      - run: ${{ matrix.run }} package
      - name: Install it, and run the self-test (Linux)
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb ./dist/*.deb
          xvfb-run nbgui selftest
      - name: Install it, and run the self-test (Windows)
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $setup = Get-Item dist/*.exe
          Start-Process $setup -Wait -ArgumentList '/VERYSILENT', '/SUPPRESSMSGBOXES', "/DIR=$env:RUNNER_TEMP\nbgui"
          & "$env:RUNNER_TEMP\nbgui\nbgui.exe" selftest
      - name: Mount it, and run the self-test (macOS)
        if: runner.os == 'macOS'
        run: |
          hdiutil attach -nobrowse -mountpoint "$RUNNER_TEMP/image" dist/*.dmg
          plutil -extract NSCameraUsageDescription raw "$RUNNER_TEMP/image/nbgui.app/Contents/Info.plist"
          "$RUNNER_TEMP/image/nbgui.app/Contents/MacOS/nbgui" selftest
      - uses: actions/upload-artifact@v4
        with:
          name: nbgui-${{ runner.os }}
          path: dist/
          compression-level: 0
