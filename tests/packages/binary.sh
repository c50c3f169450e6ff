# shellcheck shell=bash source=tests/packages/common.bash
. "$ROOT/tests/packages/common.bash"

test_the_debian_package_installs() {
    local package
    package=$ROOT/build/pf_${VERSION}_$(dpkg --print-architecture).deb
    dpkg-deb --field "$package" Depends >depends
    grep -q 'libcairo2.*libyajl2' depends
    # The scratch root has no packages, so the libraries come from this machine.
    mkdir -p root/var/lib/dpkg
    PATH=$PATH:/usr/sbin:/sbin dpkg --root=root --log=dpkg.log --force-depends,not-root --install "$package"
    is_whole "$PWD/root/usr"
}

test_the_bundle_runs_from_any_folder() {
    tar xf "$ROOT/build/pf-$VERSION-$(uname -m).tar.gz"
    mv pf-* 'bin and more'
    is_whole "$PWD/bin and more"

    ln -s 'bin and more/bin/pf-timeline' link
    LD_DEBUG=libs ./link --version 2>loading
    sed -n '/transferring control/,$s/.*calling init: //p' loading >libraries
    grep -q libcairo libraries
    equal "$(grep -v "^$PWD/bin and more/" libraries | grep -vf <(ldd "$(command -v readlink)" | grep -o '/[^ ]*') || true)" ''
}
