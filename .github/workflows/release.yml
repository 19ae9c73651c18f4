name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      PROGRAM: tepui${{ matrix.suffix }}
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # The program comes first: on Linux the wheel is built in a container, whose files belong to root.
      - name: Build and run the program
        run: |
          rustup toolchain install stable --profile minimal
          cargo +stable build --locked --release -p tepui-cli --target-dir target/program
          "target/program/release/$PROGRAM" cluster examples/penguins.csv -o "$RUNNER_TEMP/program.csv"
          mkdir dist
          cp "target/program/release/$PROGRAM" .
          tar -czf "dist/tepui-$TARGET.tar.gz" "$PROGRAM" LICENSE-APACHE LICENSE-MIT
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          args: --locked --release --out dist
          manylinux: 2_28
          rust-toolchain: stable
      - name: Run the wheel
        run: |
          python -m pip install dist/*.whl
          python -m tepui cluster examples/penguins.csv -o "$RUNNER_TEMP/wheel.csv"
          cmp "$RUNNER_TEMP/program.csv" "$RUNNER_TEMP/wheel.csv"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  source:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: source
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: [build, source]
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --title "tepui $GITHUB_REF_NAME" --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
