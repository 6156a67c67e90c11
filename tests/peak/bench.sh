# shellcheck shell=bash
# tallymark peak beside likwid-bench, OpenBLAS's dgemm and a STREAM triad, where they are installed.
. "${top_srcdir:?}/tests/lib.sh"
need jq

SECONDS=0
tallymark peak -o peak.json >table 2>/dev/null
echo "tallymark peak took $SECONDS s (target: under 20)"
cores=$(jq .cores peak.json)

# compare CEILING PEER ITS_RATE TARGET
compare() {
    if [[ -z $3 ]]; then
        printf '%-10s %-34s cannot run here\n' "$1" "$2"
        return
    fi
    jq -r ".all_cores.$1 // 0" peak.json | awk -v ceiling="$1" -v peer="$2" -v rate="$3" -v target="$4" \
        '{ printf "%-10s %-34s %9.1f %9.1f %7.2f  %s\n", ceiling, peer, $1 / 1e9, rate, $1 / 1e9 / rate, target }'
}

# likwid CEILING KB_PER_CORE FIELD MEGA_UNITS_PER_CORE KERNEL...: the best of its like kernels.
likwid() {
    local kernel best
    best=$(for kernel in "${@:5}"; do
        likwid-bench -t "$kernel" -W "N:$(($2 * cores))kB:$cores" -i "$(($4 * 1000 / $2))" 2>/dev/null |
            awk -v field="$3:" -v kernel="$kernel" '$1 == field { print $2 / 1000, kernel }' || true
    done | sort -g | tail -1)
    compare "$1" "likwid-bench ${best#* }" "${best% *}" "0.95 or more"
}

# peer FLAGS...: builds and runs peers.c.
peer() {
    $CC -O3 -march=native -fopenmp -o peer "$top_srcdir/tests/peak/peers.c" "$@" 2>/dev/null &&
        OMP_WAIT_POLICY=active ./peer
}

printf '%-10s %-34s %9s %9s %7s  %s\n' ceiling peer peak peer ratio target
case $(jq -r .instructions peak.json) in
AVX-512*) width=avx512 ;;
"AVX FMA") width=avx ;;
*) width= ;;
esac
if [[ $width ]] && command -v likwid-bench >/dev/null; then
    kernels=("load_$width" "update_$width" "daxpy_${width}_fma" "stream_${width}_fma")
    likwid flops_dp 16 MFlops/s 12000 "peakflops_${width}_fma"
    likwid flops_sp 16 MFlops/s 12000 "peakflops_sp_${width}_fma"
    likwid l1 24 MByte/s 50000 "${kernels[@]}"
    likwid l2 384 MByte/s 25000 "${kernels[@]}"
    likwid l3 $(($(getconf LEVEL2_CACHE_SIZE) * 8 / 1000)) MByte/s 15000 "${kernels[@]}"
    likwid memory 500000 MByte/s 6000 "${kernels[@]}" "stream_mem_$width"
else
    compare all likwid-bench "" ""
fi
# OpenBLAS falls back to narrow kernels on a CPU that is newer than itself.
[[ $width != avx512 ]] || export OPENBLAS_CORETYPE=SkylakeX
# shellcheck disable=SC2046
compare flops_dp "OpenBLAS dgemm" "$(peer -DDGEMM $(pkg-config --silence-errors --cflags --libs openblas))" "1 or more"
compare memory "STREAM triad" "$(OMP_NUM_THREADS=$cores OMP_PLACES=cores OMP_PROC_BIND=true peer)" "1 or more"
