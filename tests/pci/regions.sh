# shellcheck shell=bash
# A marked program gets its bytes directly over PCI, or the reason why not.
. "${top_srcdir:?}/tests/uncore/standin.sh"
. "$top_srcdir/tests/lib.sh"
. "$top_srcdir/tests/pci/model.sh"
need jq

hide_pci_devices
standin_pmus
stage_marked_program

# 10 GB on the job's socket, which wraps every counter, and more on the other one.
run_job() {
    enter "${marked[@]}"
    pci_model read 0 125000000
    pci_model write 0 31250000
    pci_model read 1 999999999
    leave
}

for cpu in sandy skylake icelake; do
    pci_model build $cpu
    run_job
    expect_json profile.json 'row("work").bytes | .source == "uncore" and (.value | near(1e10; 1e-6))'
    expect_no_text profile.json incomplete
    pci_model restored
done

pci_model build haswell
pci_model all-ones 0 6
pci_model unclocked 0 7
run_job
expect_json profile.json 'row("work").bytes.value | near(1e10; 1e-6)'
expect_no_text profile.json incomplete
expect_text table 'ff:18\.0.*all ones'
expect_text table 'ff:18\.1.*never ticks'

for fault in short busy; do
    pci_model build broadwell
    pci_model $fault 0 3
    run_job
    expect_json profile.json 'row("work").bytes | (.value | near(8.75e9; 1e-6)) and (.marks | index("incomplete"))'
    expect_text table 'ff:15\.1.*(reads short|another program)'
    [[ $fault == busy ]] || pci_model restored
done

pci_model build ivy
pci_model lockdown
run_job
expect_json profile.json 'row("work").bytes.source != "uncore" or row("work").bytes.value == null'
expect_text table lockdown

# Of two ranks, the one that programmed the boxes is killed; the other goes on, and restores them.
pci_model build skylake
export PMI_SIZE=2 PMI_JOBID=$$
enter env PMI_RANK=0 "${marked[@]}"
first=$job
PMI_RANK=1 "${marked[@]}" 2>table &
job=$!
await test -e entered.1
kill -KILL "$first"
wait "$first" || true
expect_status 1 pci_model restored
leave
pci_model restored
unset PMI_SIZE PMI_JOBID

enter "${marked[@]}"
kill -KILL "$job"
wait "$job" || true
expect_status 1 pci_model restored
LD_PRELOAD=$PCI_MODEL tallymarkd --restore-pci
pci_model restored
