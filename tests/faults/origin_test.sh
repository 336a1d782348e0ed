#!/usr/bin/env bash
# Usage: origin_test.sh FIRSTPICK
# No time passes for another device's or catalogue's, and no prediction for a measurement.
# shellcheck source=tests/faults/checks.sh
source "$(dirname "$0")/checks.sh"
export FIRSTPICK_CACHE=$PWD/cache

other=gfx950100.HIP.3_5_1_abc.ufdb.txt
for n in 1 2 3; do record $n; done | tee $user_db $other >unnamed
echo gemm-8x8x8-1-NN-FP32 >small

for command in calibrate 'train --out model' eval 'db audit' 'db repair --out copy' 'db merge --out copy'; do
  # shellcheck disable=SC2086 # several words
  run 2 $command $other --device mi300x
  has err "$other: it is named for gfx950:256, and the device is gfx942:304"
done
for command in repair merge; do
  run 2 db $command $user_db --out $other
  has err "is of gfx942:304 and $other of gfx950:256$"
done
run 2 tune --backend cpu --batch small --out $user_db
has err 'it is named for gfx942:304, and the device is cpu'
run 2 tune --backend cpu --batch small --out unnamed
has err 'measurements of another catalogue'
{ cat unnamed && echo 'gemm-4x4x4-1-NN-FP32=GemmGeneral:1,0,GEMM'; } >mixed
run 2 tune --backend cpu --batch small --out mixed
has err 'measurements of another catalogue'
for command in 'tune --batch small --out copy' 'calibrate --measure 1'; do
  # shellcheck disable=SC2086 # several words
  run 2 $command --backend cpu --device mi300x
  has err 'times measured on cpu.* must not pass for those of gfx942:304'
done
cmp unnamed $user_db
cmp unnamed $other
[[ ! -e copy && ! -e model && ! -e cache/calibration && ! -e unnamed.predicted ]] || fail "a refusal left a file"

# A sibling's times are learned as the sibling's.
run 0 eval $user_db --device mi300a
has out gfx942:304

# A copy under a name that says nothing is still of its device.
for command in repair merge; do
  run 0 db $command $other --out $command.txt
  run 0 rank --device mi300x --db $command.txt "$(key 1)"
  has err 'is not used: it was measured on gfx950:256'
done
echo $'firstpick-predictions 2\ndevice: mi355x' >unnamed.predicted
run 0 db merge merge.txt unnamed --out merge.txt

# An exported database, copied alone, has only predictions, and they can be undone.
run 0 export <(key 8) --device mi300x --build 3.5.1.abc --all --out exported
mkdir alone
cat $user_db exported/$user_db >alone/$user_db
run 0 rank --db alone --json "$(key 8)"
lacks out user-db
lacks err damaged
run 0 db repair alone/$user_db --out alone/$user_db
run 0 db audit alone/$user_db --no-model --json
has out '"records":3,"predicted_records":1,'
run 0 export --undo --out alone
has out 'Removed 1 predicted record'
cmp $user_db alone/$user_db

# What only a side file marked gets its own mark at the next export.
mkdir earlier
cp $user_db earlier
{ echo 'firstpick-predictions 1' && record 2 && record 3; } >earlier/$user_db.predicted
run 0 export <(key 9) --device mi300x --build 3.5.1.abc --all --out earlier
rm earlier/*.predicted
run 0 db audit earlier/*.ufdb.txt --no-model --json
has out '"records":1,"predicted_records":3,'
