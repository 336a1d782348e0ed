#!/usr/bin/env bash
# What `exec` does without any MIOpen. tests/rig has the rest.
firstpick=$PWD/$1
# shellcheck source=tests/testing.sh
source tests/testing.sh

# The program has its own arguments, status, signals and process.
capture 0 "$firstpick" exec -- printf '<%s>' '[a,b]' '' --help -- '%%'
[[ $(<out) == '<[a,b]><><--help><--><%%>' && ! -s err ]] || fail "the arguments changed"
capture 7 "$firstpick" exec --policy predict -- sh -c 'exit 7'
# shellcheck disable=SC2016 # the inner shells expand these
{
  capture 143 "$firstpick" exec -- sh -c 'kill -TERM $$'
  capture 0 sh -c 'echo $$; exec "$0" exec -- sh -c "echo \$\$"' "$firstpick"
}
[[ $(uniq out | wc -l) == 1 ]] || fail "the program is another process"
expect 127 "cannot run 'absent'" "$firstpick" exec -- absent

mkdir -p ComfyUI/comfy && touch ComfyUI/comfy/model_management.py
capture 0 "$firstpick" exec -- true ComfyUI/main.py
has err 'set COMFYUI_ENABLE_MIOPEN=1'
capture 0 env COMFYUI_ENABLE_MIOPEN=1 "$firstpick" exec -- true ComfyUI/main.py
lacks err COMFYUI

# A process that never calls MIOpen loads nothing of the picker.
capture 0 "$firstpick" exec -- cat /proc/self/maps
has out 'libfirstpick_miopen\.so'
has out 'libfirstpick_miopen_dlsym\.so'
lacks out 'picker|libstdc'

capture 0 env LD_PRELOAD=libm.so.6 "$firstpick" exec --print-env --policy predict --report 'a b.html'
has out '^LD_PRELOAD=/.*/libfirstpick_miopen\.so:libm\.so\.6$'
has out '^FIRSTPICK_POLICY=predict$'
has out "^FIRSTPICK_REPORT='/.*/a b\.html'$"
# A shell and `docker --env-file`, which takes the last value as it stands, both get the path.
[[ $(eval "$(<out)" && echo "$FIRSTPICK_REPORT") == "$(pwd -P)/a b.html" ]] || fail "a shell gets another path"
[[ $(sed -n 's/^FIRSTPICK_REPORT=//p' out | tail -n 1) == "$(pwd -P)/a b.html" ]] || fail "docker gets another path"

expect 2 "name the program after --" "$firstpick" exec
expect 2 "name the program after --" "$firstpick" exec python train.py
expect 2 "predict, verify or wait" "$firstpick" exec --policy guess -- true
echo 'print(1)' >train.py
expect 2 "train.py" "$firstpick" exec --report train.py -- true

# An earlier run's problems make way for this one's, but a file of the user's does not.
echo 'firstpick exec: 1 0 1 gemm-8x8x8-1-NN-FP32' >run.html.problems
capture 0 "$firstpick" exec --report run.html -- true
[[ ! -e run.html.problems ]] || fail "the earlier run's problems stay"
echo 'to do' >run.html.problems
expect 2 "run.html.problems: will not replace it" "$firstpick" exec --print-env --report run.html
has run.html.problems 'to do'
