# Puts a fault into a kernel's assembly: one bit of a register flips if a word's low half is
# 0x5a5a5a5a. With flips=2 the bit flips back.
#
#   at      `load`, to watch the first word that the kernel loads from an argument,
#           or a loop's label, to watch the node in the step where the counter is 0
#   victim  the register, or `watched`
{ print }

!done && (at == "load" ? $1 == "ld" && $3 ~ /\(a[0-5]\)/ : $1 == at ":") {
  watched = at == "load" ? substr($2, 1, length($2) - 1) : "a2"
  if (victim == "watched") victim = watched
  print "li t6, 0x5a5a5a5a\nxor t6, t6, " watched "\nzext.w t6, t6"
  if (at != "load") print "or t6, t6, a0"
  print "addi t6, t6, -1\nsrli t6, t6, 63"
  # Both versions have the same size.
  print ".option push\n.option norvc\nxor " victim ", " victim ", t6"
  print flips == 2 ? "xor " victim ", " victim ", t6" : "nop"
  print ".option pop"
  done = 1
}

END { exit !done }
