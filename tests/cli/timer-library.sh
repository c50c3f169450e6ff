# shellcheck shell=bash
# Release build only.
# <pf/timer.h> as its users meet it: installed, and then moved.

install_and_move() {
    MAKEFLAGS='' make -s -C "$ROOT" install-timer PREFIX="$PWD/installed"
    mv installed moved
    read -ra flags < <(PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig pkg-config --cflags --libs pf-timer)
}

test_the_example_merges_real_ranks() {
    command -v mpicc >/dev/null || skip "no mpicc"
    install_and_move
    mpicc -Wall -Wextra -Werror "$ROOT/examples/mpi-timers.c" "${flags[@]}" -o example
    mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 3 ./example >job.log
    equal "$(grep cr_info job.log)" 'cr_info (mpi size: 3):'
    awk '/^name/ { print $NF }' job.log | sort -c -g -r
    prints 'pf-parse job.log | pf-cat --fields name,count --to tsv | sort' <<EOF
compute|18
name|count
$(printf 'pass0%d|3\n' 1 2 3 4 5 6)
wait|18
write output|1
EOF
    # Rank 0 sleeps for 1 ms and rank 2 for 3 ms.
    awk '$2 == "compute" { exit !($6 >= 0.001 && $8 >= 0.003 && $12 >= 0.036) }' job.log
}

test_it_needs_only_libc_and_goes_into_a_shared_object() {
    install_and_move
    cc -shared -Wl,--no-undefined,--whole-archive "${flags[@]}" -Wl,--no-whole-archive -o timer.so
    equal "$(nm -D --defined-only timer.so | grep -vc ' pf_timer_')" 0
}

test_the_header_is_strict_c99_and_cpp() {
    install_and_move
    echo '#include <pf/timer.h>
        int main(void) {
            { PF_TIMER_SCOPE("a"); PF_TIMER_SCOPE("b"); }
            return pf_timer_report(stdout);
        }' >user.c
    cc -std=c99 -pedantic -Wall -Wextra -Werror user.c "${flags[@]}" -o c
    clang++ -x c++ -Wall -Wextra -Werror user.c "${flags[@]}" -o cpp
    equal "$({ ./c && ./cpp; } | awk '/^name/ { printf "%s%s ", $2, $4 }')" 'a1 b1 a1 b1 '
}

test_nvtx_ranges() {
    install_and_move
    mkdir nvtx3
    echo 'static uint64_t nvtxRangeStartA(const char *name) { printf("+%s ", name); return *name; }
        static void nvtxRangeEnd(uint64_t id) { printf("-%c ", (int)id); }' >nvtx3/nvToolsExt.h
    echo '#include <pf/timer.h>
        int main(void) {
            return pf_timer_start("a") || pf_timer_start_nth("b", 7) || pf_timer_stop("a") ||
                   pf_timer_stop_nth("b", 7) || !pf_timer_stop("c");
        }' >user.c
    cc -DPF_NVTX -I. user.c "${flags[@]}" -o with
    cc user.c "${flags[@]}" -o without
    equal "$(./with)" '+a +b07 -a -b '
    equal "$(./without)" ''
}
