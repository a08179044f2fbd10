#!/usr/bin/env bash
# Installs the committed tree as a user would, from a packed tarball and from a git URL, and runs the demo to its end with each.
# It uses the node and npm on PATH. Under root, the installed orx runs as `nobody`, who cannot write to it.
# --quick takes the native modules from this checkout rather than compiling them. ORX_TEST_WRAPPER may name a sandbox to run orx in.
#   scripts/test-install.sh [--quick] [tarball] [git]
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d /tmp/orx-install.XXXXXX)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
cd "$scratch"
git clone --quiet "$repository" clone

# The system's tools and this Node, but no coding agent that the machine may have.
mkdir tools
for program in "$(node -p process.execPath)" /usr/bin/* /bin/*; do
  case ${program##*/} in claude | codex | opencode | cursor-agent | orx) continue ;; esac
  [ -L "tools/${program##*/}" ] || ln -s "$program" tools
done

as_user() {
  local environment=(env -i HOME="$prefix/home" ORX_RUNTIME_DIR="$prefix/home/run" PATH="$prefix/bin:$scratch/tools")
  [ "$(id -u)" != 0 ] || environment=(runuser -u nobody -- "${environment[@]}")
  ${ORX_TEST_WRAPPER:-} "${environment[@]}" "$@"
}

quick=
[ "${1:-}" != --quick ] || { quick=--ignore-scripts && shift; }
[ $# -gt 0 ] || set -- tarball git
for kind in "$@"; do
  prefix=$scratch/$kind
  if [ "$kind" = git ]; then source=git+file://$scratch/clone; else source=$scratch/$(cd clone && npm pack --silent --pack-destination ..); fi
  JOBS=max npm install --global --silent --prefix "$prefix" $quick "$source"
  for module in ${quick:+better-sqlite3 node-pty}; do
    cp -R "$repository/node_modules/$module/build" "$prefix/lib/node_modules/orx-tui/node_modules/$module"
  done
  mkdir -m 700 "$prefix/home"
  [ "$(id -u)" != 0 ] || chown nobody "$prefix/home"

  as_user sh -c 'cd && orx doctor && orx demo </dev/null; status=$?; orx down; exit $status'
  echo "Installed from $kind on Node $(node --version): the demo ran to its end."
done
