# On a tag vVERSION, publishes the images and the chart under the repository's owner. An image that
# fails to build fails the workflow, but the others are still published.
name: release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read
  packages: write

env:
  TOKEN: ${{ secrets.GITHUB_TOKEN }}

jobs:
  version:
    runs-on: ubuntu-24.04
    outputs:
      registry: ${{ steps.names.outputs.registry }}
      tag: ${{ steps.names.outputs.tag }}
    steps:
      - uses: actions/checkout@v7
      - name: Check that the tag is the project's version
        id: names
        run: |
          grep -qxF "VERSION := ${GITHUB_REF_NAME#v}" Makefile
          echo "registry=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" >>"$GITHUB_OUTPUT"
          echo "tag=${GITHUB_REF_NAME#v}" >>"$GITHUB_OUTPUT"

  images:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        image: [cpu, nvidia, amd, collector]
        arch: [amd64, arm64]
        exclude:
          - {image: amd, arch: arm64}
    runs-on: ${{ matrix.arch == 'arm64' && 'ubuntu-24.04-arm' || 'ubuntu-24.04' }}
    env:
      IMAGES: ${{ matrix.image }}
      REGISTRY: ${{ needs.version.outputs.registry }}
      TAG: ${{ needs.version.outputs.tag }}-${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v7
      - name: Build and push
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          make push ENGINE=docker IMAGE_FLAGS="--build-arg SOURCE=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"

  manifests:
    needs: [version, images]
    if: ${{ !cancelled() && needs.version.result == 'success' }}
    strategy:
      fail-fast: false
      matrix:
        image: [cpu, nvidia, amd, collector]
    runs-on: ubuntu-24.04
    env:
      IMAGE: ${{ needs.version.outputs.registry }}/offbench-${{ matrix.image }}:${{ needs.version.outputs.tag }}
    steps:
      - name: Give one tag to the architectures that were built
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          built=()
          for source in "$IMAGE"-{amd64,arm64}; do
            if docker buildx imagetools inspect "$source"; then built+=("$source"); fi
          done
          docker buildx imagetools create --tag "$IMAGE" "${built[@]:?no architecture was built}"

  chart:
    needs: [version, manifests]
    if: ${{ !cancelled() && needs.version.result == 'success' }}
    runs-on: ubuntu-24.04
    env:
      REGISTRY: ${{ needs.version.outputs.registry }}
      TAG: ${{ needs.version.outputs.tag }}
    steps:
      - uses: actions/checkout@v7
      - uses: azure/setup-helm@v5
      - name: Push the chart, if the collector's image is published
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker buildx imagetools inspect "$REGISTRY/offbench-collector:$TAG"
          sed -i "s|^  registry: localhost$|  registry: $REGISTRY|" charts/offbench/values.yaml
          make chart
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm push "build/dist/offbench-$TAG.tgz" "oci://$REGISTRY/charts"
