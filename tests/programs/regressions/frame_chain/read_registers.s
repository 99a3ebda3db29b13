        .globl  frame_pointer
frame_pointer:
        mv      a0, s0
        ret

        .globl  return_address
return_address:
        mv      a0, ra
        ret
