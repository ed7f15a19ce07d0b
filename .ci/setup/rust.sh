# The Rust example, built as a component. conda-forge has no wasm32-wasip2 target,
# so it takes the bare target and wasip2's linker.
rust=$TOOLS/rust-1.96
[ -x "$rust/bin/cargo" ] || micromamba create -q -y -p "$rust" -c conda-forge rust=1.96 rust-std-wasm32-unknown-unknown=1.96
PATH=$rust/bin:$PATH CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_LINKER=wasm-component-ld \
	cargo build --quiet --locked --release --manifest-path examples/wasm-rust/Cargo.toml \
	--target wasm32-unknown-unknown --target-dir "$TOOLS/rust-target"
export WASM_RUST_EXAMPLE=$TOOLS/rust-target/wasm32-unknown-unknown/release/repo_info.wasm
