#!/usr/bin/env bash
# hm_smi, against the vendor's layout.
# shellcheck source=tests/tools/smi/common.sh
source "$(dirname "$0")/common.sh"

same "$(while_holding '' tcim 'hm_smi -a' | field DDR_Memory_Free | xargs)" '12160.0MB 24448.0MB 24448.0MB 24448.0MB'

export NPUSHIM_MACHINE=../../api/tcim/seven_chips.toml
same "$(hm_smi -a | grep -c '^  device[0-6] detail infos$')" 7
same "$(hm_smi -a | field Chip_Id | xargs)" '0 1 2 3 0 1 0'
same "$(hm_smi -a | field Group_Id | uniq -c | awk '{ print $1 }' | xargs)" '4 2 1'

one=$("$1/tools/hm_smi/hm_smi" -d 5 -a)
same "$(grep -nx -- '-\{80\}' <<<"$one" | cut -d: -f1 | xargs)" '1 3 7 9 11 47'
same "$(sed -n '4,6p;12,46p' <<<"$one" | awk '{ print index($0, ":") }' | uniq | xargs)" '18 26'
same "$(sed -n '4,6p;12,46p' <<<"$one" | awk '{ print (/^    / ? "." : "") $1 }' | xargs)" "$(xargs <<<'
    Build_Time HMSW_Version HM_SMI_Version Driver_Version Vendor BDF Dev Cur_BandWidth
    Power_Management .DVFS_Mode .Cur_Ipu_Freq .Lock_Ipu_Max_Clock .Lock_Ipu_Min_Clock .IPU_Load Firmware_Version
    IPU_Infos .Core_Num .Core_Freq .Voltage .Core0_Util .Core1_Util .Average_Util Group_Id Chip_Id SN PN Model
    DDR_Memory_Infos .DDR_Memory_Free .DDR_Memory_Total Temperature .DDR0 .DDR2 .DDR4 .DDR5 .Core0 .Core1 Board_Power')"
same "$(field Dev <<<"$one") $(field Model <<<"$one")" '5 LQ50-24GB'

refused 'is not simulated' hm_smi -d 0 -rd
refused "'x'" hm_smi -d x
same "$(hm_smi -h | grep -c '^Usage: hm_smi')" 1
refused '-d takes an id from 0 to 6' hm_smi -d 7
refused 'no Houmo device' env NPUSHIM_MACHINE=atlas-a2 hm_smi -a
refused "only the M50's layout" env NPUSHIM_MACHINE=m30 hm_smi -a
