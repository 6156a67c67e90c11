# shellcheck shell=bash
# Builds Debian's PAPI source package with the tallymark component in it. Builds are kept in the user's
# cache folder.
. "${top_srcdir:?}/tests/debian_source.sh"
papi_cache=${XDG_CACHE_HOME:-$HOME/.cache}/tallymark/papi

# debian_papi COMPONENT-FOLDER [CONFIGURE-ARGUMENT]...: prints the path of a built `src` folder,
# which holds papi.h, libpapi.so and, unless cross-built, libpapi.a and utils/. The folder is the
# installed share/tallymark/papi-component or the checkout's component/papi/tallymark. Exits 77
# when the source cannot be fetched. CC and the like go among the arguments.
debian_papi() (
    local component=$1 key tree package
    shift
    key=$({ echo "$*" && cd "$component" && find . -type f | LC_ALL=C sort | xargs cat; } | cksum)
    tree=$papi_cache/build-${key%% *}
    mkdir -p "$papi_cache"
    package=$(debian_source papi) || exit
    exec 9>"$tree.lock"
    flock 9
    if [[ ! -e $tree/built ]]; then
        rm -rf "$tree"
        unset CC CXX FC CFLAGS LDFLAGS MAKEFLAGS MAKELEVEL PAPI_TALLYMARK_ROOT
        {
            dpkg-source --no-check --no-copy -x "$package" "$tree" &&
                sh "$component/add-to-papi" "$tree" && cd "$tree/src" &&
                ./configure --with-components=tallymark --with-pfm-incdir=/usr/include \
                    --with-pfm-libdir="/usr/lib/$(gcc -print-multiarch)" --with-shlib-tools \
                    CFLAGS=-std=gnu17 --with-tls=__thread "$@" &&
                if [[ $* == *--host=* ]]; then
                    make shared
                else
                    make -j2 libpapi.a libpapi.so && make -j2 utils && make -j2 -C components/tallymark/tests
                fi && touch "$tree/built"
        } >"$tree.log" 2>&1 || {
            tail -n 40 "$tree.log" >&2
            exit 1
        }
    fi
    echo "$tree/src"
)
