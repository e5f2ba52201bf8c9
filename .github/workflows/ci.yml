name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    # On Debian 12, the scripts install what they need.
    container: debian:12
    timeout-minutes: 120
    env:
      # ccache and utils/tidy.py both keep their results here.
      XDG_CACHE_HOME: /var/cache/offload
    steps:
      # Without git, the checkout is a plain archive, whose files .ci/run cannot list.
      - name: Install git
        run: |
          apt-get update -qq
          apt-get install -y -qq git ca-certificates
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: /var/cache/offload
          key: offload-${{ github.sha }}
          restore-keys: offload-
      - run: .ci/run
