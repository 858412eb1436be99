# shellcheck shell=bash
# What ./run test and ./run fuzz share. Needs setup.sh.

# A sanitizer's report must not pass for a failure that a test expects, which exits with 1.
export ASAN_OPTIONS=exitcode=99 LSAN_OPTIONS=exitcode=99
export UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 TSAN_OPTIONS=exitcode=99:halt_on_error=1

# Debian 12's sanitizers crash at random on kernels that spread addresses over more than 28 bits.
# Some containers forbid the cure.
fixed_addresses=()
# shellcheck disable=SC2034 # The scripts that source this one use it.
if setarch -R true 2>/dev/null; then fixed_addresses=(setarch -R); fi

build_fuzzers() {
    configure "$BUILD/fuzz" -DCMAKE_C_COMPILER=clang -DCAROM_FUZZ=ON -DCAROM_WERROR=ON \
        -DCAROM_SANITIZE=address,undefined -DCMAKE_C_FLAGS_RELWITHDEBINFO='-O1 -gline-tables-only' &&
        compile "$BUILD/fuzz" fuzzers
}
