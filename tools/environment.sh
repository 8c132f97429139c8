# Sourced by the scripts beside it: keeps every build product inside the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
mkdir -p .library/R
export R_LIBS="$PWD/.library/R${R_LIBS:+:$R_LIBS}"
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/.library/target}"
export PATH="$PATH:$HOME/.cargo/bin"
