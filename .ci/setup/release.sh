# The release archives, which cross-compiles for all six platforms.
conda_install goreleaser=2.11.2 goreleaser
goreleaser release --snapshot --clean --parallelism 1 >"$TOOLS/goreleaser.log" 2>&1 || { cat "$TOOLS/goreleaser.log"; false; }
export E2E_DIST=$PWD/dist
