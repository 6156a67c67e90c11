# shellcheck shell=bash
# Debian's source packages, for tests. Needs no root, and leaves the system's apt state alone.

# debian_source PACKAGE: prints the path of its .dsc file, which is kept in the user's cache
# folder. Exits 77 when it cannot be fetched.
debian_source() (
    local cache=${XDG_CACHE_HOME:-$HOME/.cache}/tallymark/sources
    local state=$cache/apt
    mkdir -p "$cache"
    exec 9>"$cache/lock"
    flock 9
    if [[ ! -d $cache/$1 ]]; then
        rm -rf "$state"
        mkdir -p "$state"/{lists/partial,cache,parts,download}
        # shellcheck disable=SC2016,SC1091
        apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' \
            'Identifier: Packages' |
            awk -v release="$(. /etc/os-release && echo "$VERSION_CODENAME")" \
                '$2 == release && $3 ~ /^(main|universe)$/ && !seen[$0]++ { print "deb-src", $0 }' \
                >"$state/sources.list"
        local options=(-qq -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache"
            -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/parts"
            -o APT::Sandbox::User=root)
        if ! { cd "$state/download" && apt-get "${options[@]}" update &&
            apt-get "${options[@]}" source --download-only "$1"; } >&2; then
            echo "skipped: Debian's source package $1 cannot be fetched" >&2
            exit 77
        fi
        mv "$state/download" "$cache/$1"
        rm -rf "$state"
    fi
    echo "$cache/$1"/*.dsc
)
