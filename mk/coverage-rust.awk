# Sums up a listing of `llvm-cov show`, and fails if less than `minimum` percent of lines ran.
# A line, and each way of a branch, counts once, however often its code is instantiated.

function count(kind, key, ran) {
  if (!((file, kind, key) in seen)) { all[file, kind]++; all["total", kind]++ }
  if (ran && !seen[file, kind, key]) { hit[file, kind]++; hit["total", kind]++ }
  seen[file, kind, key] += ran
}

function share(name, kind, part, whole) {
  part = hit[name, kind]; whole = all[name, kind]
  return whole ? sprintf("%5d of %4d %6.2f%%", part, whole, 100 * part / whole) : ""
}

/^\/.*:$/ { file = $0; sub(/.*\/(crates\/|tools\/ckb-sphincs-)/, "", file); sub(/src\//, "", file);
  sub(/:$/, "", file); files[++last] = file }
/^ *[0-9]+\| *[0-9][^|]*\|/ { split($0, cell, "|"); count("lines", cell[1], cell[2] + 0 > 0) }
/^ +\| +Branch .*True: [0-9]/ { count("branches", $3 "true", $0 !~ /True: 0[],]/) }
/^ +\| +Branch .*False: [0-9]/ { count("branches", $3 "false", $0 !~ /False: 0[],]/) }

END {
  files[++last] = "total"
  printf "%-40s %21s   %21s\n", "", "lines", "branches"
  for (at = 1; at <= last; at++)
    printf "%-40s %21s   %21s\n", files[at], share(files[at], "lines"), share(files[at], "branches")
  if (all["total", "lines"] && 100 * hit["total", "lines"] >= minimum * all["total", "lines"]) exit 0
  print "FAILED: less than " minimum "% of the lines ran"
  exit 1
}
