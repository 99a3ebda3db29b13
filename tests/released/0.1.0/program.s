        .file   "program.mc"
        .attribute arch, "rv64gc"
        .option pic
        .file   1 "program.mc"

        .section .text.mix, "ax", @progbits
        .balign 2
        .weak   mix
        .type   mix, @function
mix:
        .loc    1 24
        li      a2, 2
        bge     a0, a2, .Lmix_2
        beqz    a0, .Lmix_1
        li      a3, 1
        bne     a0, a3, .Lmix_5
        .loc    1 26
        slli    a4, a1, 1
        addw    a0, a4, a1
        ret
.Lmix_1:
        .loc    1 25
        addiw   a0, a1, 7
        ret
.Lmix_2:
        .loc    1 24
        li      a5, 2
        beq     a0, a5, .Lmix_3
        li      a3, 3
        beq     a0, a3, .Lmix_4
        li      a5, 4
        bne     a0, a5, .Lmix_5
        .loc    1 29
        negw    a0, a1
        bltz    a1, .Lmix_skip1
        srliw   a0, a1, 1
.Lmix_skip1:
        ret
.Lmix_3:
        .loc    1 27
        lui     a2, 0x5a
        addiw   a2, a2, 1445
        xor     a0, a1, a2
        ret
.Lmix_4:
        .loc    1 28
        lw      a4, count
        add     a0, a0, a4
        divw    a0, a1, a0
        ret
.Lmix_5:
        .loc    1 30
        addiw   a0, a1, -1
        ret
.Lmix_end:
        .size   mix, .Lmix_end-mix

        .section .srodata..Lconstant.3ff0000000000000, "a", @progbits
        .balign 8
        .type   .Lconstant.3ff0000000000000, @object
.Lconstant.3ff0000000000000:
        .quad   0x3ff0000000000000
        .size   .Lconstant.3ff0000000000000, 8

        .section .text.moved, "ax", @progbits
        .balign 2
        .type   moved, @function
moved:
        .loc    1 35
        fld     fa1, 0(a1)
        fcvt.d.s fa0, fa0
        .loc    1 36
        fld     fa2, .Lconstant.3ff0000000000000, t6
        ld      a2, 8(a1)
        .loc    1 35
        fmadd.d fa0, fa1, fa0, fa2
        .loc    1 36
        ld      a3, 16(a1)
        ld      a4, 24(a1)
        .loc    1 35
        fsd     fa0, 0(a1)
        .loc    1 36
        ld      a1, 0(a1)
        sd      a1, 0(a0)
        sd      a2, 8(a0)
        sd      a3, 16(a0)
        sd      a4, 24(a0)
        ret
.Lmoved_end:
        .size   moved, .Lmoved_end-moved

        .section .text.total, "ax", @progbits
        .balign 2
        .type   total, @function
total:
        .loc    1 39
        addi    sp, sp, -64
        sd      a1, 8(sp)
        addi    a1, sp, 8
        sd      a2, 16(sp)
        sd      a3, 24(sp)
        sd      a4, 32(sp)
        sd      a5, 40(sp)
        sd      a6, 48(sp)
        sd      a7, 56(sp)
        .loc    1 43
        beqz    a0, .Ltotal_1
        slli    a0, a0, 32
        fmv.d.x fa0, zero
        srli    a0, a0, 29
        add     a5, a1, a0
.Ltotal_loop1:
        fld     fa1, 0(a1)
        addi    a1, a1, 8
        fadd.d  fa0, fa0, fa1
        bne     a1, a5, .Ltotal_loop1
        j       .Ltotal_2
.Ltotal_1:
        fmv.d.x fa0, zero
.Ltotal_2:
        .loc    1 45
        addi    sp, sp, 64
        ret
.Ltotal_end:
        .size   total, .Ltotal_end-total

        .section .srodata..Lconstant.00000000aaaaaaab, "a", @progbits
        .balign 8
        .type   .Lconstant.00000000aaaaaaab, @object
.Lconstant.00000000aaaaaaab:
        .quad   0xaaaaaaab
        .size   .Lconstant.00000000aaaaaaab, 8

        .section .srodata..Lconstant.3ff8000000000000, "a", @progbits
        .balign 8
        .type   .Lconstant.3ff8000000000000, @object
.Lconstant.3ff8000000000000:
        .quad   0x3ff8000000000000
        .size   .Lconstant.3ff8000000000000, 8

        .section .srodata..Lconstant.4000000000000000, "a", @progbits
        .balign 8
        .type   .Lconstant.4000000000000000, @object
.Lconstant.4000000000000000:
        .quad   0x4000000000000000
        .size   .Lconstant.4000000000000000, 8

        .section .srodata..Lconstant.0010000000000000, "a", @progbits
        .balign 8
        .type   .Lconstant.0010000000000000, @object
.Lconstant.0010000000000000:
        .quad   0x10000000000000
        .size   .Lconstant.0010000000000000, 8

        .section .srodata..Lconstant.4022000000000000, "a", @progbits
        .balign 8
        .type   .Lconstant.4022000000000000, @object
.Lconstant.4022000000000000:
        .quad   0x4022000000000000
        .size   .Lconstant.4022000000000000, 8

        .section .text.main, "ax", @progbits
        .balign 2
        .globl  main
        .type   main, @function
main:
        .loc    1 50
        addi    sp, sp, -176
1:      sd      s4, 40(sp)              # callee save
        .loc    1 51
        lw      s4, count
        .loc    1 50
2:      sd      s0, 8(sp)               # callee save
        .loc    1 51
        slli    a0, s4, 2
        .loc    1 50
3:      sd      ra, 0(sp)               # callee save
        .loc    1 51
        addi    a0, a0, 15
        .loc    1 50
4:      sd      s1, 16(sp)              # callee save
        mv      s0, sp
5:      sd      s2, 24(sp)              # callee save
        .loc    1 51
        andi    a0, a0, -16
        .loc    1 50
6:      sd      s3, 32(sp)              # callee save
7:      sd      s5, 48(sp)              # callee save
8:      sd      s6, 56(sp)              # callee save
9:      fsd     fs0, 64(sp)             # callee save
        .loc    1 51
        sub     sp, s0, a0
        mv      a0, sp
10:     mv      s1, a0                  # copy
        .loc    1 52
        blez    s4, .Lmain_2
        li      s2, 0
        ld      s5, .Lconstant.00000000aaaaaaab
        li      s6, 6
11:     mv      s3, s1                  # copy
.Lmain_loop1:
        slli    a1, s2, 32
        mulhu   a1, a1, s5
        srliw   a1, a1, 2
        mul     a1, a1, s6
        subw    a0, s2, a1
        li      a1, 100
        beqz    s2, .Lmain_1
        lw      a1, -4(s3)
.Lmain_1:
        call    mix
        addiw   s2, s2, 1
        sw      a0, 0(s3)
        addi    s3, s3, 4
        blt     s2, s4, .Lmain_loop1
.Lmain_2:
        .loc    1 53
        li      a2, 9
        bne     s4, a2, .Lmain_4
        .loc    1 54
        lla     a3, origin
        fcvt.s.w fa0, s4
        addi    a0, s0, 104
        ld      a4, 0(a3)
        addi    a1, s0, 136
        ld      a5, 8(a3)
        ld      a2, 16(a3)
        ld      a3, 24(a3)
        sd      a4, 136(s0)
        sd      a5, 144(s0)
        sd      a2, 152(s0)
        sd      a3, 160(s0)
        call    moved
        ld      a4, 104(s0)
        li      a0, 9
        ld      a5, 112(s0)
        ld      a2, 120(s0)
        ld      a3, 128(s0)
        sd      a4, 72(s0)
        sd      a5, 80(s0)
        sd      a2, 88(s0)
        sd      a3, 96(s0)
        .loc    1 55
        call    __floatditf
12:     mv      a3, a1                  # copy
        lui     a1, 0x3fff
13:     mv      a2, a0                  # copy
        li      a0, 0
        slli    a1, a1, 36
        call    __divtf3
        lui     a3, 0x8001
        li      a2, 0
        slli    a3, a3, 35
        call    __multf3
14:     mv      s2, a0                  # copy
15:     mv      s3, a1                  # copy
        .loc    1 56
        call    __errno_location
        lla     a5, .Lliteral.11
        li      a1, 0
        li      a2, 10
        sw      zero, 0(a0)
        .loc    1 57
16:     mv      a0, a5                  # copy
        call    strtol
        .loc    1 58
        lbu     a4, 80(s0)
        la      a3, stdout
        slli    a4, a4, 27
        fld     fa1, 72(s0)
        sraiw   a5, a4, 27
        lw      a2, 32(s1)
        lla     a1, .Lliteral.14
        ld      a0, 0(a3)
        fmv.x.d a6, fa1
        lla     a3, .Lliteral.27
        addi    a4, s0, 81
        call    fprintf
        .loc    1 59
        li      a0, 2
        fld     fa2, .Lconstant.3ff8000000000000, t6
        fld     fa3, .Lconstant.4000000000000000, t6
        fmv.x.d a1, fa2
        fmv.x.d a2, fa3
        call    total
17:     fmv.d   fs0, fa0                # copy
        call    __errno_location
        lw      a3, 0(a0)
        lla     a0, .Lliteral.17
        xori    a3, a3, 34
        fmv.x.d a1, fs0
        seqz    a4, a3
18:     mv      a2, s2                  # copy
19:     mv      a3, s3                  # copy
        call    printf
        .loc    1 60
        fld     fa0, 72(s0)
        fld     fa1, .Lconstant.0010000000000000, t6
        call    __mcc_classify
        xori    a0, a0, 4
20:     mv      a1, s3                  # copy
        seqz    s1, a0
21:     mv      a0, s2                  # copy
        call    __mcc_same_class
        fld     fa1, .Lconstant.0010000000000000, t6
        call    __mcc_classify
        xori    a5, a0, 4
        lla     a0, .Lliteral.19
        seqz    a2, a5
22:     mv      a1, s1                  # copy
        call    printf
        .loc    1 61
        fld     fa4, 72(s0)
        fld     fa5, .Lconstant.4022000000000000, t6
        lui     a3, 0x3fff
        li      a2, 0
        slli    a3, a3, 36
23:     mv      a0, s2                  # copy
        flt.d   s1, fa4, fa5
24:     mv      a1, s3                  # copy
        call    __gttf2
        sgtz    a2, a0
        lla     a0, .Lliteral.19
25:     mv      a1, s1                  # copy
        call    printf
        .loc    1 62
        lla     a0, escape
        call    setjmp
        beqz    a0, .Lmain_3
        .loc    1 63
        lla     a0, .Lliteral.26
        call    puts
        .loc    1 64
        mv      sp, s0
        li      a0, 0
26:     fld     fs0, 64(sp)             # callee save
27:     ld      ra, 0(sp)               # callee save
28:     ld      s0, 8(sp)               # callee save
29:     ld      s1, 16(sp)              # callee save
30:     ld      s2, 24(sp)              # callee save
31:     ld      s3, 32(sp)              # callee save
32:     ld      s4, 40(sp)              # callee save
33:     ld      s5, 48(sp)              # callee save
34:     ld      s6, 56(sp)              # callee save
        addi    sp, sp, 176
        ret
.Lmain_3:
        .loc    1 48
        li      a1, 1
        lla     a0, escape
        call    longjmp
.Lmain_4:
        .loc    1 53
        li      a2, 53
        lla     a0, .Lliteral.5
        lla     a1, .Lliteral.6
        lla     a3, .Lliteral.7
        call    __assert_fail
.Lmain_end:
        .size   main, .Lmain_end-main

        .section .sdata.count, "aw", @progbits
        .balign 4
        .globl  count
        .type   count, @object
count:
        .byte   9
        .zero   3
        .size   count, 4

        .section .data.origin, "aw", @progbits
        .balign 8
        .globl  origin
        .type   origin, @object
origin:
        .byte   0, 0, 0, 0, 0, 0, 224, 63, 29, 111, 114, 105, 103, 105, 110
        .zero   17
        .size   origin, 32

        .section .rodata..Lliteral.5, "a", @progbits
        .type   .Lliteral.5, @object
.Lliteral.5:
        .string "length == 9"
        .size   .Lliteral.5, 12

        .section .rodata..Lliteral.6, "a", @progbits
        .type   .Lliteral.6, @object
.Lliteral.6:
        .string "program.mc"
        .size   .Lliteral.6, 11

        .section .rodata..Lliteral.7, "a", @progbits
        .type   .Lliteral.7, @object
.Lliteral.7:
        .string "main"
        .size   .Lliteral.7, 5

        .section .rodata..Lliteral.11, "a", @progbits
        .type   .Lliteral.11, @object
.Lliteral.11:
        .string "99999999999999999999"
        .size   .Lliteral.11, 21

        .section .rodata..Lliteral.14, "a", @progbits
        .type   .Lliteral.14, @object
.Lliteral.14:
        .string "%d %s %s %d %.2f "
        .size   .Lliteral.14, 18

        .section .rodata..Lliteral.17, "a", @progbits
        .type   .Lliteral.17, @object
.Lliteral.17:
        .string "%.1f %.20Lf %d "
        .size   .Lliteral.17, 16

        .section .rodata..Lliteral.19, "a", @progbits
        .type   .Lliteral.19, @object
.Lliteral.19:
        .string "%d %d "
        .size   .Lliteral.19, 7

        .section .bss.escape, "aw", @nobits
        .balign 8
        .type   escape, @object
escape:
        .zero   344
        .size   escape, 344

        .section .rodata..Lliteral.26, "a", @progbits
        .type   .Lliteral.26, @object
.Lliteral.26:
        .string "done"
        .size   .Lliteral.26, 5

        .section .rodata..Lliteral.27, "a", @progbits
        .type   .Lliteral.27, @object
.Lliteral.27:
        .string "none"
        .size   .Lliteral.27, 5

        .globl  __floatditf
        .globl  __divtf3
        .globl  __multf3
        .globl  __errno_location
        .globl  strtol
        .globl  stdout
        .globl  fprintf
        .globl  printf
        .globl  __mcc_classify
        .globl  __mcc_same_class
        .globl  __gttf2
        .globl  setjmp
        .globl  puts
        .globl  longjmp
        .globl  __assert_fail
        .section .mcc.origins, "", @progbits
        .quad   1b; .byte 6
        .quad   2b; .byte 6
        .quad   3b; .byte 6
        .quad   4b; .byte 6
        .quad   5b; .byte 6
        .quad   6b; .byte 6
        .quad   7b; .byte 6
        .quad   8b; .byte 6
        .quad   9b; .byte 6
        .quad   10b; .byte 1
        .quad   11b; .byte 1
        .quad   12b; .byte 1
        .quad   13b; .byte 1
        .quad   14b; .byte 1
        .quad   15b; .byte 1
        .quad   16b; .byte 1
        .quad   17b; .byte 1
        .quad   18b; .byte 1
        .quad   19b; .byte 1
        .quad   20b; .byte 1
        .quad   21b; .byte 1
        .quad   22b; .byte 1
        .quad   23b; .byte 1
        .quad   24b; .byte 1
        .quad   25b; .byte 1
        .quad   26b; .byte 6
        .quad   27b; .byte 6
        .quad   28b; .byte 6
        .quad   29b; .byte 6
        .quad   30b; .byte 6
        .quad   31b; .byte 6
        .quad   32b; .byte 6
        .quad   33b; .byte 6
        .quad   34b; .byte 6
        .section .note.GNU-stack, "", @progbits
