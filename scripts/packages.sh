# shellcheck shell=bash
# Installs missing Debian packages. Sourced by the other scripts.

missing=()

# want PACKAGE PROBE...: marks PACKAGE as missing unless the command PROBE succeeds.
want() {
    "${@:2}" >/dev/null 2>&1 || missing+=("$1")
}

# want_command PACKAGE [COMMAND]: the same, for a package that puts COMMAND on the path.
want_command() {
    want "$1" command -v "${2:-$1}"
}

want_build_tools() {
    want_command build-essential c++
    want_command pkg-config
    want libz3-dev pkg-config --exists z3
}

install_missing() {
    ((${#missing[@]})) || return 0
    if ! command -v apt-get >/dev/null; then
        echo "Install your system's equivalents of these Debian packages: ${missing[*]}" >&2
        exit 3
    fi
    echo "Installing missing Debian packages with apt-get: ${missing[*]}" >&2
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    # One unreachable source fails the update, though the others may have all that is needed.
    "${apt[@]}" update </dev/null >&2 || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >&2
    missing=()
}

want_node() {
    want_command nodejs node
    want_command npm
}

install_web_tools() {
    [[ web/node_modules/.package-lock.json -nt web/package-lock.json ]] && return
    echo "Installing the page's test tools into web/node_modules with npm" >&2
    npm ci --prefix web --no-audit --no-fund >&2
}
