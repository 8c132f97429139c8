#!/bin/sh
# Builds the static library, from the package's src folder. The arguments go to cargo.
set -e
if [ -f rust/vendor.tar.xz ]; then
  # A source tarball holds its crates: use no network, and leave the user's cargo home alone.
  tar -xJf rust/vendor.tar.xz -C rust
  CARGO_HOME="$(pwd)/rust/vendor/.cargo-home"
  export CARGO_HOME
  set -- "$@" --offline --config 'source.crates-io.replace-with="vendored"' \
    --config 'source.vendored.directory="rust/vendor"'
fi
cargo build -j 2 --lib --release --locked --manifest-path rust/Cargo.toml "$@"
