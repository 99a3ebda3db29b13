# Every call-frame directive, among calls that a linker shortens. It is only linked, never run.
	.text
	.globl	_start
_start:	.cfi_startproc
	.cfi_undefined ra
	call	saves
	.cfi_def_cfa_offset 48
	call	handled
	.cfi_endproc

	.section .text.unused, "ax"
unused:	.cfi_startproc simple
	.cfi_return_column t0
	.cfi_def_cfa t1, 8
	ret
	.cfi_endproc

	.section .text.saves, "ax"
saves:	.cfi_startproc
	addi	sp, sp, -32
	.cfi_adjust_cfa_offset 32
	call	leaf
	.cfi_offset ra, -8
	.cfi_rel_offset s0, 16
	.cfi_offset fs1, 8
	call	leaf
	.cfi_remember_state
	.cfi_def_cfa s0, 0
	.cfi_register 9, t2
	.cfi_val_offset s2, -24
	call	leaf
	.cfi_restore ra, s0
	.cfi_same_value s1
	.fill	20000, 4, 0x13
	call	leaf
	.cfi_restore_state
	.cfi_adjust_cfa_offset -16
	call	leaf
	.cfi_def_cfa_register s3
	.cfi_escape 0x0e, 64
	ret
	.cfi_endproc

leaf:	.cfi_startproc
	.cfi_signal_frame
	nop
	.cfi_def_cfa_offset -8
	ret
	.cfi_endproc

	.section .text.handled, "ax"
handled: .cfi_startproc
	.cfi_personality 0x1b, personality
	.cfi_lsda 0x1b, clean_ups
	call	leaf
	.cfi_def_cfa_offset 16
	ret
	.cfi_endproc

	.section .text.personality, "ax"
personality:
	ret

	.section .gcc_except_table.handled, "a"
clean_ups:
	.byte	0xff
