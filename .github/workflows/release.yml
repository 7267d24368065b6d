# For a tag such as v1.2.3: attaches the portable package and its checksum to a release of that
# name, and pushes the container image to the repository's own registry.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - name: Install what checking out needs
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends bzip2 ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - name: Compare the tag with the version
        run: |
          version=$(sed -n 's/^  VERSION //p' CMakeLists.txt)
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "The tag is $GITHUB_REF_NAME, but CMakeLists.txt has version $version." >&2
            exit 1
          fi
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: scripts/package
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: |
            build/portable/*.tar.gz
            build/portable/*.tar.gz.sha256
          if-no-files-found: error

  publish:
    needs: package
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: package
          path: build/portable
      - name: Build and try the image
        run: |
          docker build -f Containerfile -t warpgauge \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          docker run --rm warpgauge run --suite histogram
          docker run --rm warpgauge validate /opt/warpgauge/share/warpgauge/results
      - name: Push the image
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}
          echo "$GH_TOKEN" | docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin
          for tag in "${GITHUB_REF_NAME#v}" latest; do
            docker tag warpgauge "$image:$tag"
            docker push "$image:$tag"
          done
      - name: Attach the package to the release
        run: |
          gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1 ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" --clobber build/portable/*.tar.gz build/portable/*.sha256
