name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheels:
    # Unlike later releases, it lets bubblewrap make the root in which the tests run.
    runs-on: ubuntu-22.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: utils/wheel.sh
      - name: Test each wheel, and one of them in full
        run: |
          for wheel in dist/*-cp31[13]-*.whl; do
            utils/test-wheel.sh "$wheel" python/tests/installed.py python/tests/test_calls.py
          done
          utils/test-wheel.sh dist/*-cp312-*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: wheels
          path: dist/*.whl

  release:
    if: github.ref_type == 'tag'
    needs: wheels
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: wheels
      - name: Draft a release that has the wheels
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./*.whl
