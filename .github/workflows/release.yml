# Builds and tries the wheels. For a version's tag, it also publishes them on PyPI and in a release.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the version which the hook will ask for
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: "1.95.0"
          target: x86_64
          # The glibc of RHEL 8. It has no effect on Windows.
          manylinux: "2_28"
          args: --release --locked --out dist
      - name: Try the wheel
        run: |
          pip install --no-index --find-links dist tl-lint
          tl-lint corpus-fixtures/logic/good corpus-fixtures/configs/good
          tl-lint --manifest corpus-fixtures/built/good
          tl-lint run corpus-fixtures/runnable/library --backend cpu --reference cpu
          cp corpus-fixtures/logic/bad/gfx942_38cu/hhs_nn.yaml corpus-fixtures/logic/good/gfx942/
          git add corpus-fixtures/logic
          status=0
          tl-lint --staged || status=$?
          test "$status" = 1
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: dist/*.whl
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: wheel
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      contents: write
      # PyPI's trusted publishing, which needs no stored token.
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
      - name: Attach the wheels to a release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/*.whl --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
