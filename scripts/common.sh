# shellcheck shell=bash
# Shared by the scripts that set up and build a checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
top=$PWD
# shellcheck disable=SC2034
jobs=$(nproc)
# Where Debian keeps the plain command names of this LLVM.
PATH=/usr/lib/llvm-22/bin:$PATH

say() { printf '\n== %s\n' "$*"; }

# install_packages LIST...: installs the Debian packages named in those files that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian: install the equivalents of the packages in $*" >&2
        return
    fi
    local package missing=() as_root=()
    while read -r package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -cx installed) != 0 ]] ||
            missing+=("$package")
    done < <(sed 's/#.*//' "$@" | tr -s '[:space:]' '\n' | grep . | sort -u)
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    "${apt[@]}" update || echo "Some package lists could not be updated; trying with those at hand." >&2
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# configure_in FOLDER [OPTION]...: once for each folder; make keeps it up to date afterwards.
configure_in() {
    local folder=$1
    shift
    [[ -f configure ]] || autoreconf --install 2>&1 | { grep -Ev 'installing|copying|putting' || true; }
    mkdir -p "$folder"
    [[ -f $folder/Makefile ]] || (cd "$folder" && "$top/configure" --quiet "$@")
}
