function __firstpick_candidates
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l partial (commandline --current-token | string unescape)
    $words[1] __complete $words[2..] "$partial" 2>/dev/null
end
complete --command firstpick --condition 'count (__firstpick_candidates) >/dev/null' --no-files --arguments '(__firstpick_candidates)'
