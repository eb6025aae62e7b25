# shellcheck shell=bash
# Shared by the scripts here: installing what the build needs, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root" || exit

build_packages=(cmake ninja-build clang-22 clang-tools-22 lld-22 llvm-22 llvm-22-dev libclang-22-dev
  libcli11-dev libfmt-dev libgtest-dev libgmock-dev liblief-dev libmbedtls-dev
  zlib1g-dev libzstd-dev libxml2-dev libexpat1-dev)

# Without its preloader, Wine fails about one start in 5,000: the heap lies where it maps its data.
# shellcheck disable=SC2034  # For the scripts that source this one.
test_packages=(g++ g++-mingw-w64-x86-64-posix wine wine64 wine64-preloader git googletest python3
  chromium dpkg-dev file bazel-bootstrap bazel-rules-java bazel-skylib strace make meson
  generate-ninja)

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || { printf '%s\n' "$output" >&2; return 1; }
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2> /dev/null) == installed ]]
}

update_apt() {
  # One unreachable third-party source must not stop the install.
  [[ -z ${apt_is_updated:-} ]] || return 0
  echo "Updating apt's package lists" >&2
  quietly as_root apt-get update || true
  apt_is_updated=1
}

# Installs those of the Debian packages given that are missing.
install_packages() {
  local missing=() package
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ! command -v apt-get > /dev/null; then
    echo "Without apt, install your system's equivalents of these yourself: ${missing[*]}" >&2
    return 0
  fi
  echo "Installing ${missing[*]}" >&2
  update_apt
  quietly as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install --yes --no-install-recommends "${missing[@]}"
}

# Puts a Debian source package in ./download. It asks the system's own mirrors, and leaves the
# system's apt settings alone.
download_source() {
  update_apt
  mkdir -p apt/lists/partial apt/sources download
  # shellcheck disable=SC2016  # The fields are apt's, not the shell's.
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' \
    'Identifier: Packages' 'Origin: Debian' | sort -u > apt/sources.list
  local options=(-qq -o "Dir::Etc::SourceList=$PWD/apt/sources.list"
    -o "Dir::Etc::SourceParts=$PWD/apt/sources" -o "Dir::State::Lists=$PWD/apt/lists"
    -o "Dir::Cache=$PWD/apt" -o "APT::Sandbox::User=$(id -un)")
  apt-get "${options[@]}" update
  (cd download && apt-get "${options[@]}" source --download-only "$1")
}

apt_can_serve() {
  command -v apt-get > /dev/null || return 1
  is_installed llvm-22-dev && return 0
  update_apt
  apt-cache show llvm-22-dev &> /dev/null
}

conda_client() {
  command -v micromamba || command -v mamba || command -v conda
}

# Debian has no conda client, and these scripts download no program from outside a package manager.
say_what_needs_conda() {
  echo "MSBuild, Bazel 6 and 7, CMake 4 and TensorFlow's headers come from conda-forge. For their" \
    "tests, put micromamba, mamba or conda on PATH, and run scripts/fetch-material." >&2
}

# Creates the environment of environment.yml in .cache/conda, and puts it on PATH.
use_conda() {
  local client prefix=$root/.cache/conda
  if ! cmp -s environment.yml "$prefix/environment.yml"; then
    client=$(conda_client) || {
      echo "The build needs LLVM and Clang 22, which apt does not offer here. Put micromamba, mamba" \
        "or conda on PATH and run this again, or install what environment.yml lists." >&2
      return 1
    }
    echo "Installing the packages of environment.yml into .cache/conda" >&2
    rm -rf "$prefix"
    quietly "$client" env create --yes --prefix "$prefix" --file environment.yml
    cp environment.yml "$prefix"
  fi
  export CONDA_PREFIX=$prefix PATH=$prefix/bin:$PATH
}

# Installs what the build needs, and configures it. DEFSMITH_ROUTE=conda takes conda-forge's packages
# even where apt has them.
set_up() {
  local preset=debian
  if [[ ${DEFSMITH_ROUTE:-} != conda ]] && apt_can_serve; then
    install_packages "${build_packages[@]}"
  else
    use_conda
    preset=conda
  fi
  [[ ! -f build/build.ninja ]] || return 0
  echo "Configuring with the preset $preset" >&2
  quietly cmake --preset "$preset"
}

# Shows ninja's one-line progress on a terminal. Elsewhere it shows every twentieth step, and errors.
build() {
  echo "Building $1" >&2
  if [[ -t 2 ]]; then
    ninja -C "$root/build" -j "$(nproc)" "$1" >&2
  else
    NINJA_STATUS='[%f/%t] ' ninja -C "$root/build" -j "$(nproc)" "$1" |
      grep --line-buffered -E -v '^\[([0-9]*[1-9]|[0-9]*[13579]0|0)/' >&2
  fi
}
