# shellcheck shell=bash source=tests/packages/common.bash
. "$ROOT/tests/packages/common.bash"

test_the_source_tarball_installs() {
    tar xf "$ROOT/build/pf-$VERSION.tar.gz"
    build "pf-$VERSION" install DESTDIR="$PWD/a stage" PREFIX=/opt/pf
    rm -r "pf-$VERSION"
    is_whole "$PWD/a stage/opt/pf"
}

test_a_clone_installs() {
    git -C "$ROOT" rev-parse HEAD >/dev/null || skip "not a git checkout"
    git clone -q "file://$ROOT" clone
    build clone install PREFIX="$PWD/prefix"
    equal "$(git -C clone status --porcelain)" ''
    rm -rf clone
    is_whole "$PWD/prefix"
}

test_a_build_without_the_optional_libraries() {
    tar xf "$ROOT/build/pf-$VERSION.tar.gz"
    build "pf-$VERSION" install PREFIX="$PWD/prefix" HAS_CAIRO= HAS_ISAL= HAS_PCRE2= HAS_SQLITE= HAS_OTF2= HAS_LOWDOWN= WERROR=1 >log
    equal "$(grep -c '^Left out for want of' log)" 6
    runs_the_main_job "$PWD/prefix"
    [ ! -e prefix/bin/pf-timeline ]
    gzip <"$ROOT/examples/solver.pfw" >solver.gz
    exits 1 gzip 'prefix/bin/pf-parse solver.gz'
    exits 1 libpcre2-dev 'prefix/bin/pf-where /x/ /dev/null'
    printf '\3BOTF2\0' >a.otf2
    exits 1 libopen-trace-format2-dev 'prefix/bin/pf-parse a.otf2'
    sqlite3 a.sqlite 'CREATE TABLE t (x)'
    exits 1 libsqlite3-dev 'prefix/bin/pf-parse a.sqlite'

    # The next make finds the library that has come since.
    build "pf-$VERSION" bin/pf-parse
    "pf-$VERSION/bin/pf-parse" solver.gz >solver.pf
}

test_a_missing_library_is_named() {
    tar xf "$ROOT/build/pf-$VERSION.tar.gz"
    exits 2 'Missing: libyajl-dev libcsv-dev libzstd-dev' "build pf-$VERSION CPPFLAGS=-nostdinc"
}
