# shellcheck shell=bash
# Finds a CUDA toolkit, and takes what is missing from conda-forge. Never installs a driver.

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

# Prints the newest CUDA version that suits this machine's driver and GPUs.
wanted_cuda_version() {
  local version=13.0 driver oldest
  driver=$(nvidia-smi 2>/dev/null | sed -n 's/.*CUDA Version: *\([0-9.]*\).*/\1/p')
  oldest=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | sort -V | head -1)
  # CUDA 13 has no code for GPUs before Turing.
  [[ $oldest =~ ^(5\.|6\.|7\.[02]) ]] && version=12.9
  version=$(printf '%s\n' "$version" "${driver:-$version}" | sort -V | head -1)
  printf '%s\n' "$version" 12.4 | sort -V | tail -1
}

# fetch_toolkit VERSION: succeeds if $cache/cuda-VERSION holds a toolkit of at most that version.
fetch_toolkit() {
  from_conda "$cache/cuda-$1" "cuda-version>=12.4,<=$1" cuda-nvcc-impl cuda-cudart-dev \
    cuda-cudart-static cuda-cupti-dev cuda-driver-dev cuda-nvml-dev cuda-cuobjdump cuda-nvdisasm
}

# Prints the version of an nvcc, as 13.0.
nvcc_version() {
  "$1" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p'
}

# Prints the path of an nvcc from 12.4 up, or nothing.
find_nvcc() {
  local nvcc version
  for nvcc in "${CUDACXX:-}" "$(command -v nvcc)" "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc"; do
    [[ -x $nvcc ]] || continue
    if printf '%s\n' 12.4 "$(nvcc_version "$nvcc")" | sort -C -V; then
      echo "$nvcc"
      return
    fi
    echo "$nvcc is older than CUDA 12.4, and is not used." >&2
  done
  version=$(wanted_cuda_version)
  if fetch_toolkit "$version"; then
    echo "$cache/cuda-$version/bin/nvcc"
  fi
}

# Prints a toolkit that still compiles for Pascal and Volta, if the usual one does not.
find_old_toolkit() {
  local nvcc
  nvcc=$(find_nvcc)
  if [[ -n $nvcc && $(nvcc_version "$nvcc") != 12.* ]] && fetch_toolkit 12.9; then
    echo "$cache/cuda-12.9"
  fi
}

# find_extras NVCC: prints a prefix with NPP, NVML's header and the disassembler, if that toolkit
# lacks any of them. Any release of the same major version will do.
find_extras() {
  local root major
  root=$(dirname "$(dirname "$(readlink -f "$1")")")
  [[ -x $root/bin/cuobjdump && -x $root/bin/nvdisasm && -e $root/include/npp.h &&
    -e $root/include/nvml.h ]] && return
  major=$(nvcc_version "$1")
  major=${major%.*}
  if from_conda "$cache/extras-$major" "cuda-version=$major" cuda-cuobjdump cuda-nvdisasm \
    libnpp-dev libnpp-static cuda-nvml-dev; then
    echo "$cache/extras-$major"
  fi
}
