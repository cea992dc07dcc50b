# What the scripts in this folder share. Source it; it runs nothing.

root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(
  g++ cmake ninja-build
  libcli11-dev libexif-dev libfmt-dev libhwy-dev libjpeg-dev libpng-dev libtiff-dev libzip-dev
  libclblast-dev libopenblas-openmp-dev librandom123-dev
  ocl-icd-opencl-dev pocl-opencl-icd
)
test_packages=(abigail-tools dpkg-dev file libgmock-dev libgtest-dev pkgconf)
# shellcheck disable=SC2034 # The checkers use it.
clang_packages=(clang-22 libclang-rt-22-dev libomp-22-dev llvm-22)

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

is_installed() {
  dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

# Installs those of the given packages that are missing, and says so first. Scripts that run at once
# take turns, since apt would refuse the second.
install_packages() {
  local lock
  exec {lock}<"$root/scripts/common.bash"
  flock "$lock"
  install_missing "$@"
  flock --unlock "$lock"
}

install_missing() {
  if ! has apt-get || ! has dpkg-query; then
    say "This system has no apt, so nothing is installed for you. Its own packages must supply: $*"
    return
  fi

  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  local by_hand="apt-get install ${missing[*]}"
  if ((EUID != 0)); then
    has sudo || die "packages are missing and there is no sudo. As root, run: $by_hand"
    apt=(sudo "${apt[@]}")
  fi
  say "Installing with apt: ${missing[*]}"
  # One broken source among many need not stop the installation.
  "${apt[@]}" update || say "Some package lists could not be updated"
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" ||
    die "the installation failed. As root, try: $by_hand"
}

# Takes the name of a preset, and any further packages for the same run of apt.
install_for() {
  local packages=("${build_packages[@]}" "${@:2}")
  [[ $1 == release ]] || packages+=("${test_packages[@]}")
  install_packages "${packages[@]}"
}

# Takes the name of a preset, and any further options for CMake.
build() {
  has cmake || die "cmake is missing; install version 3.25 or later"
  say "Building in $root/build/$1"
  cmake -S "$root" --preset "$1" "${@:2}"
  cmake --build "$root/build/$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}
