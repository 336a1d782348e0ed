# Prints a letter for each telling instruction of the loop that multiplies matrices, in an AMD GPU's assembly:
# M multiplies, L reads 16 bytes of memory, l reads less, w waits for those reads, and B is a barrier.
/^\.LBB|^; %bb/ {
  loop = match($0, /Header=[A-Z0-9_]+/) ? substr($0, RSTART + 7, RLENGTH - 7) : substr($1, 3, length($1) - 3)
}
$1 ~ /^v_(mfma|wmma)/ { letters[loop] = letters[loop] "M" }
$1 ~ /^global_load/ { letters[loop] = letters[loop] ($1 ~ /_(dwordx4|b128)$/ ? "L" : "l") }
$1 ~ /^s_wait/ && /vmcnt|loadcnt/ { letters[loop] = letters[loop] "w" }
$1 ~ /^s_barrier(_wait)?$/ { letters[loop] = letters[loop] "B" }
END { for (loop in letters) if (letters[loop] ~ /M/) print letters[loop] }
