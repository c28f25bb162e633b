# What the scripts of advice.txt do to a fixture, in the folder where it was built.
set -eu

so() { cc -shared -fPIC "$@"; }

# A second build finds what the first one made.
mkdir() { command mkdir -p "$@"; }
ln() { command ln -f "$@"; }

# edit FILE SCRIPT changes a file with sed, and fails if that changes nothing.
edit() {
    cp "$1" unedited
    sed -i -E "$2" "$1"
    if cmp -s "$1" unedited; then
        echo "no change to $1 by $2"
        exit 1
    fi
}

# rebuild [FILE SCRIPT]... edits, and builds again.
rebuild() {
    while [ $# -gt 0 ]; do
        edit "$1" "$2"
        shift 2
    done
    (. ./build.sh)
}

# link PATTERN FLAGS adds to the commands that match, and builds again.
link() { rebuild build.sh "\\#$1#s#\$# $2#"; }

# with KEY=VALUE sets a variable for the run that follows.
with() { settings+=("$1"); }
