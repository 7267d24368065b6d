# shellcheck shell=bash
# Takes packages from conda-forge into the user's cache, once.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/warpgauge

# from_conda PREFIX PACKAGE...: succeeds if PREFIX holds the packages, now or from an earlier call.
from_conda() {
  local prefix=$1 conda
  shift
  [[ $(cat "$prefix/.complete" 2>/dev/null) == "$*" ]] && return
  conda=$(command -v micromamba || command -v conda) || return 1
  echo "Installing from conda-forge into $prefix: $*" >&2
  rm -rf "$prefix"
  "$conda" create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >&2 &&
    echo "$*" >"$prefix/.complete"
}

# Prints the path of a g++ 12 that uses the headers of glibc 2.28 in place of the system's. Every
# nvcc from 12.4 up accepts it.
fetch_compiler() {
  local machine platform=64
  machine=$(uname -m)
  [[ $machine == x86_64 ]] || platform=$machine
  from_conda "$cache/gcc-12" "gxx_impl_linux-$platform=12" "sysroot_linux-$platform=2.28" &&
    echo "$cache/gcc-12/bin/$machine-conda-linux-gnu-g++"
}
