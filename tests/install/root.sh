# shellcheck shell=bash disable=SC2154
# A bare Debian in the folder $root, and ways to run commands in it. Needs root.

say() { echo "== $*" >&2; }
die() { echo "$*" >&2 && exit 1; }

# Bootstraps the release that this machine runs, unless the folder holds one already, and adds an
# ordinary user called "user".
make_root() {
    ((EUID == 0)) || die "Making a bare Debian needs root: use sudo"
    if [[ ! -e $root/etc/debian_version ]]; then
        # shellcheck disable=SC1091
        source /etc/os-release
        [[ $ID == debian ]] || die "This needs a Debian machine, not $PRETTY_NAME"
        say "Bootstrapping Debian $VERSION_CODENAME in $root"
        debootstrap --variant=minbase "$VERSION_CODENAME" "$root" >/dev/null
        # As Debian's installer does. The current Chromium comes from there.
        sed -E 's|/debian (\S+)|/debian-security \1-security|' "$root/etc/apt/sources.list" \
            >"$root/etc/apt/sources.list.d/security.list"
    fi
    # It reaches the package registries as this machine does.
    cp /etc/hosts /etc/resolv.conf "$root/etc"
    cat "${NODE_EXTRA_CA_CERTS:-/dev/null}" >"$root/etc/extra-authorities.pem"
    grep -q ^user: "$root/etc/passwd" || inside root useradd --create-home user
}

# inside USER COMMAND...: runs it in that user's home, with none of our environment. The mounts and
# the processes have namespaces of their own, so both end with it. This is pivot_root because after
# chroot the kernel refuses the user namespace that Chromium's sandbox needs.
inside() {
    # shellcheck disable=SC2016 # for the inner shell
    unshare --mount --pid --fork --kill-child bash -euc '
        root=$1 user=$2 && shift 2
        mount --bind "$root" "$root" && cd "$root"
        mount -t proc proc proc
        mount --rbind /sys sys
        mount --rbind /dev dev
        mount -t tmpfs tmpfs dev/shm
        pivot_root . mnt && hash -r && umount --lazy /mnt
        cd "$(getent passwd "$user" | cut -d: -f6)"
        # Not exec: this shell is process 1, and has to reap the orphans.
        setpriv --reuid="$user" --regid="$user" --init-groups --reset-env env LANG=C.UTF-8 \
            DEBIAN_FRONTEND=noninteractive NODE_EXTRA_CA_CERTS=/etc/extra-authorities.pem "$@"
        exit' inside "$root" "$@"
}

install_packages() {
    inside root apt-get update -qq
    inside root apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}
