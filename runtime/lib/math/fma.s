# x * y + z with one rounding, which MC has no way to demand.

	.text
	.weak	fma
	.type	fma, @function
fma:
	fmadd.d	fa0, fa0, fa1, fa2
	ret
	.size	fma, .-fma

	.weak	fmaf
	.type	fmaf, @function
fmaf:
	fmadd.s	fa0, fa0, fa1, fa2
	ret
	.size	fmaf, .-fmaf
