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

test_the_bundle_serves_a_preloaded_library() {
    tar xf "$ROOT/build/pf-$VERSION-$(uname -m).tar.gz"
    local library bundle=("$PWD"/pf-*)
    cc -shared -o site.so -x c /dev/null -Wl,--no-as-needed -l:libdl.so.2 -l:libpthread.so.0 -l:librt.so.1
    LD_PRELOAD=$PWD/site.so LD_DEBUG=libs "${bundle[0]}/bin/pf-nest" --version 2>loading
    for library in libdl.so.2 libpthread.so.0 librt.so.1; do
        grep -q "calling init: ${bundle[0]}/lib/pf/$library" loading
    done
    equal "$("${bundle[0]}/bin/pf-time" --log steps.log step -- printenv LOCPATH || true)" ''
}
