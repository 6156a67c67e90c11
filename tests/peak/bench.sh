# shellcheck shell=bash
# tallymark peak beside likwid-bench, OpenBLAS's dgemm and a STREAM triad, where they are installed.
. "${top_srcdir:?}/tests/lib.sh"
need jq

# A ceiling is the best of many short samples, so likwid-bench gets many short runs too, and the two
# take turns.
rounds=3
# Huge pages for the peers, as peak has.
export GLIBC_TUNABLES=glibc.malloc.hugetlb=1

# compare CEILING PEER ITS_RATE TARGET
compare() {
    if [[ -z $3 ]]; then
        printf '%-10s %-34s cannot run here\n' "$1" "$2"
        return
    fi
    jq -rs "map(.all_cores.$1 // 0) | max" peak.*.json |
        awk -v ceiling="$1" -v peer="$2" -v rate="$3" -v target="$4" \
            '{ printf "%-10s %-34s %9.1f %9.1f %7.2f  %s\n", ceiling, peer, $1 / 1e9, rate, $1 / 1e9 / rate, target }'
}

best_of() { sort -g "likwid.$1" 2>/dev/null | tail -1 || true; }

# likwid CEILING FIELD KB_PER_CORE MB_SWEPT SECONDS_APART KERNEL...: adds runs to likwid.CEILING, in
# later rounds of the best kernel only. likwid-bench first sleeps for a second, so the next run need
# not wait for it.
likwid() {
    local kernels=("${@:6}") kernel run
    [[ ! -s likwid.$1 ]] || kernels=("$(best_of "$1" | cut -d' ' -f2)")
    for ((run = 0; run < 20; run++)); do
        kernel=${kernels[run % ${#kernels[@]}]}
        likwid-bench -t "$kernel" -W "N:$(($3 * cores))kB:$cores" -i "$(($4 * 1000 / $3))" 2>/dev/null |
            awk -v field="$2:" -v kernel="$kernel" '$1 == field { print $2 / 1000, kernel }' >>"likwid.$1" &
        sleep "$5"
    done
    wait
}

likwid_round() {
    local kernels=("load_$width" "update_$width" "daxpy_${width}_fma" "stream_${width}_fma")
    local l1=$(($(getconf LEVEL1_DCACHE_SIZE) / 1000)) l2=$(($(getconf LEVEL2_CACHE_SIZE) / 1000))
    likwid flops_dp MFlops/s 16 300 0.1 "peakflops_${width}_fma"
    likwid flops_sp MFlops/s 16 300 0.1 "peakflops_sp_${width}_fma"
    likwid l1 MByte/s $((l1 * 2 / 3)) 3000 0.1 "${kernels[@]}"
    likwid l2 MByte/s $((l2 * 5 / 8)) 2000 0.1 "${kernels[@]}"
    likwid l3 MByte/s $(((l1 + l2) * 8)) 3000 0.1 "${kernels[@]}"
    likwid memory MByte/s 210000 2100 0.4 "${kernels[@]}" "stream_mem_$width"
}

for ((round = 0; round < rounds; round++)); do
    SECONDS=0
    tallymark peak -o "peak.$round.json" >table 2>/dev/null
    ((round)) || echo "tallymark peak took $SECONDS s (target: under 20)"
    cores=$(jq .cores peak.0.json)
    case $(jq -r .instructions peak.0.json) in
    AVX-512*) width=avx512 ;;
    "AVX FMA") width=avx ;;
    *) width= ;;
    esac
    if [[ $width ]] && command -v likwid-bench >/dev/null; then likwid_round; fi
done

# peer FLAGS...: builds and runs peers.c.
peer() {
    $CC -O3 -march=native -fopenmp -o peer "$top_srcdir/tests/peak/peers.c" "$@" 2>/dev/null &&
        OMP_WAIT_POLICY=active ./peer
}

printf '%-10s %-34s %9s %9s %7s  %s\n' ceiling peer peak peer ratio target
for ceiling in flops_dp flops_sp l1 l2 l3 memory; do
    best=$(best_of $ceiling)
    compare $ceiling "likwid-bench ${best#* }" "${best% *}" "0.95 to 1.05"
done
# OpenBLAS falls back to narrow kernels on a CPU that is newer than itself.
[[ $width != avx512 ]] || export OPENBLAS_CORETYPE=SkylakeX
# shellcheck disable=SC2046
compare flops_dp "OpenBLAS dgemm" "$(peer -DDGEMM $(pkg-config --silence-errors --cflags --libs openblas))" "1 or more"
compare memory "STREAM triad" "$(OMP_NUM_THREADS=$cores OMP_PLACES=cores OMP_PROC_BIND=true peer)" "1 or more"
