name: test
on: [push, pull_request]

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: debian:12
      # The tests build images and start a cluster, whose overlay mounts cannot lie on another.
      options: --init --privileged --volume /tmp --volume /var/tmp
    steps:
      - name: Install git and make
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates git make
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-version: 2.9.0-0
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run
