# shellcheck shell=bash
# Completion of firstpick in bash. With no candidate, it completes the names of files.
_firstpick() {
  local candidate word words=()
  # Bash makes three words of --flag=value.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $word == = ]] || words+=("$word"); done
  COMPREPLY=()
  while IFS= read -r candidate; do
    COMPREPLY+=("$(printf %q "$candidate")")
  done < <("${1/#\~/$HOME}" __complete "${words[@]}" "${2//\\/}" 2>/dev/null)
}
complete -o default -F _firstpick firstpick
