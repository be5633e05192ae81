# Shared by .ci/wheels and .ci/release, which work on a copy of the last commit and not on the working tree.
#
# UMPBT_WORK may name a folder in which to keep interpreters, compiled objects and wheels for the next run.
set -euo pipefail
shopt -s inherit_errexit
repository=$(realpath "$(dirname "$0")/..")

# once FOLDER COMMAND...: fill a folder by running a command in it, unless that has been done.
once() {
    mkdir -p "$1"
    (
        flock 9
        [ ! -e "$1/.done" ] || exit 0
        find "$1" -mindepth 1 -delete
        cd "$1"
        "${@:2}" 9>&- >&2
        touch .done
    ) 9>"$1.lock"
}

debian_install() {
    dpkg -s "$@" >/dev/null 2>&1 && return
    flock "$UMPBT_WORK/apt.lock" sh -c "apt-get update -qq && apt-get install -qqy --no-install-recommends $* >/dev/null"
}

# conda_python PACKAGE [PLATFORM]: print the folder of this conda-forge interpreter.
conda_python() {
    local platform=${2:-linux-64}
    local folder=$UMPBT_WORK/pythons/${1/=/-}-$platform
    once "$folder" micromamba create -qy -p "$folder/prefix" --platform "$platform" -c conda-forge "$1"
    echo "$folder/prefix"
}

copy_commit() {
    git init -q "$UMPBT_WORK/source"
    cd "$UMPBT_WORK/source"
    git fetch -q "$repository" "$UMPBT_COMMIT"
    git checkout -qf --detach FETCH_HEAD
    git clean -qfdx
}

install_toolchain() {
    local python
    python=$(conda_python python=3.11)/bin/python
    [ -d "$UMPBT_WORK/toolchain" ] || "$python" -m venv --upgrade-deps "$UMPBT_WORK/toolchain" >/dev/null
    "$UMPBT_WORK/toolchain/bin/pip" install -q --group wheels
    debian_install ccache
    # Each module is translated once for all builds. Cython's cache cannot take two writers of one file.
    mkdir -p "$UMPBT_WORK/bin"
    script "$UMPBT_WORK/bin/cython" flock "$UMPBT_WORK/cython.lock" "$UMPBT_WORK/toolchain/bin/cython" --cache
}

# script PATH COMMAND...: write a program that runs this command, with its own arguments added.
script() {
    printf '#!/bin/bash\nexec %s"$@"\n' "$(printf '%q ' "${@:2}")" >"$1.new"
    chmod +x "$1.new"
    mv "$1.new" "$1"
}

if [ -z "${UMPBT_COMMIT:-}" ]; then  # the first script of a run, and not one that it started
    if [ -z "${UMPBT_WORK:-}" ]; then
        UMPBT_WORK=$(mktemp -d)
        trap 'rm -rf "$UMPBT_WORK"' EXIT
    fi
    mkdir -p "$UMPBT_WORK"
    UMPBT_WORK=$(realpath "$UMPBT_WORK")
    exec 8>"$UMPBT_WORK/run.lock"
    flock --nonblock 8 || { echo "Another run is using $UMPBT_WORK." >&2; exit 2; }
    UMPBT_COMMIT=$(git -C "$repository" rev-parse HEAD)
    export UMPBT_WORK UMPBT_COMMIT PATH=$UMPBT_WORK/bin:$UMPBT_WORK/toolchain/bin:$PATH
    export CCACHE_DIR=$UMPBT_WORK/cache/ccache CYTHON_CACHE_DIR=$UMPBT_WORK/cache/cython
    export ZIG_GLOBAL_CACHE_DIR=$UMPBT_WORK/cache/zig ZIG_LOCAL_CACHE_DIR=$UMPBT_WORK/cache/zig
    unset CCACHE_BASEDIR CC CFLAGS LDFLAGS UMPBT_SIMD
    copy_commit
    install_toolchain
fi
cd "$UMPBT_WORK/source"
wheels=$UMPBT_WORK/wheels/$UMPBT_COMMIT
