# shellcheck shell=bash
# Installing and building, for ./run, which sets root, build and cpu_only.
# shellcheck disable=SC2154

apt_packages=(
  g++ cmake ninja-build pkg-config patchelf
  libgrpc++-dev libprotobuf-dev protobuf-compiler protobuf-compiler-grpc libabsl-dev
  prometheus-cpp-dev libcurl4-openssl-dev zlib1g-dev libgmp-dev libcli11-dev libspdlog-dev
  libssl-dev libicu-dev nlohmann-json3-dev libgtest-dev libgmock-dev
)

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'run: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

find_conda() {
  local tool
  for tool in micromamba mamba conda; do
    if has "$tool"; then
      echo "$tool"
      return
    fi
  done
}

install_apt() {
  local as_root=()
  say "Installing with apt: $*"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update >&2
  "${as_root[@]}" apt-get install --yes --no-install-recommends --no-upgrade "$@" >&2
}

# install_pip PREFIX FILE: does nothing if the prefix has had the same requirements.
install_pip() {
  cmp -s "$2" "$1/requirements.txt" && return
  say "Installing with pip: ${2#"$root"/}"
  PIP_ROOT_USER_ACTION=ignore "$1/bin/python" -m pip install --quiet --only-binary :all: \
    --requirement "$2" >&2
  cp "$2" "$1/requirements.txt"
}

has_gpu() { [[ -e /dev/nvidiactl ]] || { has nvidia-smi && nvidia-smi -L >/dev/null 2>&1; }; }

# first_card FIELD: prints what nvidia-smi says of the first card, or nothing if there is none.
first_card() {
  { nvidia-smi --query-gpu="$1" --format=csv,noheader 2>/dev/null || true; } |
    sed -n '1{/^[0-9]/p}'
}

# Prints the latest major release of CUDA that the driver runs, or nothing if there is no driver.
cuda_of_driver() {
  local driver
  driver=$(first_card driver_version)
  if [[ -n ${CONDA_OVERRIDE_CUDA:-} ]]; then
    echo "${CONDA_OVERRIDE_CUDA%%.*}"
  elif [[ -n $driver ]]; then
    echo $((${driver%%.*} >= 580 ? 13 : ${driver%%.*} >= 525 ? 12 : 11))
  fi
}

# Prints the oldest architecture to build for, such as 70, or nothing if any will do.
oldest_architecture() {
  local wanted=${CUDAARCHS:-native}
  [[ $wanted != native ]] || wanted=$(first_card compute_cap | tr -d .)
  tr ';' '\n' <<<"$wanted" | sed -n 's/^\([0-9]\+\).*/\1/p' | sort -n | sed -n 1p
}

# Prints the latest major release of CUDA that suits the driver and the cards, or the user's choice.
choose_cuda() {
  local release=${WARPCALC_CUDA_VERSION:-} driver architecture
  driver=$(cuda_of_driver)
  architecture=$(oldest_architecture)
  [[ $release =~ ^(12|13|)$ ]] || die "WARPCALC_CUDA_VERSION: got $release, expected 12 or 13"
  ((${architecture:-70} >= 70)) ||
    die "the kernels need a card of sm_70 (V100) or later, not sm_$architecture. Pass --cpu to" \
      "build without the GPU, or name another card's architecture in CUDAARCHS."
  if [[ -z $release ]]; then
    ((${driver:-12} >= 12)) ||
      die "this NVIDIA driver is too old for CUDA 12. Install driver 525 or later, or pass --cpu" \
        "to build without the GPU."
    release=$((${driver:-13} >= 13 && ${architecture:-75} >= 75 ? 13 : 12))
  fi
  ((release == 12 || ${architecture:-75} >= 75)) ||
    die "CUDA 13 cannot build for sm_$architecture. Set WARPCALC_CUDA_VERSION=12."
  echo "$release"
}

# Prints the packages that an environment file lists.
packages_in() { sed -n '/^dependencies:/,$s/^  - \([^ ]*\).*/\1/p' "$1"; }

# install_conda PREFIX PACKAGE...: does nothing if the prefix was made from the same list.
install_conda() {
  local prefix=$1 stamp=$1/.warpcalc-packages conda
  shift
  [[ -f $stamp && $(<"$stamp") == "$*" ]] && return
  conda=$(find_conda)
  [[ -n $conda ]] || die "this needs micromamba, mamba or conda"
  say "Installing from conda-forge into ${prefix#"$root"/}: $*"
  rm -rf "$prefix"
  "$conda" create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  echo "$*" >"$stamp"
}

use_conda() {
  local prefix=$root/.deps/conda packages compiler cuda=
  mapfile -t packages < <(packages_in "$root/environment.yml")
  [[ $(uname -m) == x86_64 ]] || packages=("${packages[@]/_linux-64/_linux-aarch64}")
  if $cpu_only; then
    prefix+=-cpu
    mapfile -t packages < <(printf '%s\n' "${packages[@]}" | grep -Ev '^(cuda|libcurand)')
  else
    cuda=$(choose_cuda)
    if ((cuda == 12)); then
      prefix+=-cuda12
      mapfile -t packages < <(printf '%s\n' "${packages[@]}" | sed '/^cuda/s/=.*/=12.9/')
    fi
  fi
  # The solver would refuse a release that this host's driver cannot run, even for another host.
  CONDA_OVERRIDE_CUDA=$cuda install_conda "$prefix" "${packages[@]}"
  export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig
  compiler=$prefix/bin/$(uname -m)-conda-linux-gnu-g++
  cmake_options=(
    "-DCMAKE_PREFIX_PATH=$prefix" "-DCMAKE_CXX_COMPILER=$compiler"
    "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--as-needed,-rpath,$prefix/lib,-rpath-link,$prefix/lib"
  )
  if ! $cpu_only; then
    cmake_options+=("-DCMAKE_CUDA_COMPILER=$prefix/bin/nvcc" "-DCMAKE_CUDA_HOST_COMPILER=$compiler")
  fi
}

# Stops unless the installed toolkit builds programs that this host's driver and card can run.
check_nvcc() {
  local newest release architecture
  newest=$(choose_cuda)
  release=$(nvcc --version | sed -n 's/.*release \([0-9]*\).*/\1/p')
  architecture=$(oldest_architecture)
  local advice="Install micromamba (./run then fetches a toolkit that suits), put the nvcc of a"
  advice+=" recent CUDA $newest on PATH, or pass --cpu to build without the GPU."
  [[ -z $architecture || $(nvcc --list-gpu-arch)$'\n' == *compute_$architecture$'\n'* ]] ||
    die "this nvcc, of CUDA $release, cannot build for sm_$architecture. $advice"
  ((newest == 13 || release <= newest)) ||
    die "this nvcc is of CUDA $release, but the driver or WARPCALC_CUDA_VERSION wants 12. $advice"
}

use_system() {
  has nvcc || PATH=$PATH:/usr/local/cuda/bin
  if ! $cpu_only && ! has nvcc && has_gpu; then
    die "this host has a GPU but no CUDA compiler. Install micromamba (./run then fetches one) or" \
      "NVIDIA's CUDA Toolkit 12.2 or later, or pass --cpu to build without the GPU."
  fi
  if ! $cpu_only && has nvcc; then check_nvcc; fi
  has dpkg-query || die "this system has no apt. Install micromamba, and ./run does the rest."
  local package missing=()
  for package in "${apt_packages[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} == 0)) || install_apt "${missing[@]}"
  cmake_options=()
}

# libFuzzer comes with clang, which then takes the headers and libraries of conda-forge's g++.
use_clang() {
  [[ $1 == conda ]] || die "fuzzing needs micromamba, mamba or conda"
  local triple prefix=${PKG_CONFIG_PATH%/lib/pkgconfig}
  triple=$(uname -m)-conda-linux-gnu
  install_conda "$root/.deps/fuzz" clangxx=21 compiler-rt=21
  cmake_options+=(
    "-DCMAKE_CXX_COMPILER=$root/.deps/fuzz/bin/clang++"
    "-DCMAKE_CXX_FLAGS=--no-default-config --target=$triple --gcc-toolchain=$prefix --sysroot=$prefix/$triple/sysroot"
  )
}

install_linters() {
  local packages
  mapfile -t packages < <(packages_in "$root/scripts/linters.yml")
  install_conda "$root/.deps/lint" "${packages[@]}"
  export PATH=$root/.deps/lint/bin:$PATH
}

# Sets route and cmake_options.
install_dependencies() {
  [[ $(uname -sm) =~ ^Linux\ (x86_64|aarch64)$ ]] ||
    die "this builds on Linux for x86_64 or aarch64, not on $(uname -sm). The Python client," \
      "in client/python, needs no build."
  route=${WARPCALC_DEPS:-}
  if [[ -z $route ]]; then
    if [[ -n $(find_conda) ]]; then route=conda; else route=system; fi
  fi
  case $route in
    conda) use_conda ;;
    system) use_system ;;
    *) die "WARPCALC_DEPS: got $route, expected conda or system" ;;
  esac
}

# prepare TARGET...: installs, configures and builds. Progress goes to standard error.
prepare() {
  local route cmake_options stamp=$build/.warpcalc-options
  install_dependencies
  if $cpu_only || ! has nvcc; then
    cmake_options+=(-DWARPCALC_CUDA=OFF)
  else
    cmake_options+=(-DWARPCALC_CUDA=ON)
  fi
  [[ -z ${CUDAARCHS:-} ]] || cmake_options+=("-DCMAKE_CUDA_ARCHITECTURES=$CUDAARCHS")
  if [[ -n ${sanitizer:-} ]]; then
    cmake_options+=(-DWARPCALC_CUDA=OFF "-DWARPCALC_SANITIZE=$sanitizer")
    [[ $sanitizer != fuzz ]] || use_clang "$route"
  elif [[ $route == conda ]]; then
    cmake_options+=(-DWARPCALC_WERROR=ON)
  fi

  # CMake cannot change compilers in place, so other options mean a fresh start.
  if [[ ! -f $stamp || $(<"$stamp") != "${cmake_options[*]}" ]]; then
    say "Configuring"
    rm -f "$stamp"
    cmake --fresh -S "$root" -B "$build" -G Ninja "${cmake_options[@]}" >&2
    echo "${cmake_options[*]}" >"$stamp"
  fi
  say "Building"
  cmake --build "$build" --parallel "$(nproc)" --target "$@" >&2
}

# prepare_sanitized SANITIZER TARGET...: the same, in a folder of its own that build then names.
prepare_sanitized() {
  local sanitizer=$1
  build+=-$sanitizer
  # The prebuilt Abseil and protobuf use spare capacity that their own headers poison.
  export ASAN_OPTIONS=detect_container_overflow=0:allow_user_poisoning=0
  prepare "${@:2}"
}
