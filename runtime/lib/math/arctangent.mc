/* Inverse trigonometric functions. Each is the angle of a point (x, y).
 *
 * Symmetry brings y / x into [0, 1]. With c the nearest sixteenth, atan(y / x) = atan c + atan u,
 * where u = (y - c x) / (x + c y) is at most 1/32. */
#include "pair.h"

/* atan(j / 16). */
static const pair arctangents[] = {
    {0, 0},
    {0x1.ff55bb72cfdeap-5, -0x1.c934d86d23f1dp-60},
    {0x1.fd5ba9aac2f6ep-4, -0x1.cd37686760c17p-59},
    {0x1.7b97b4bce5b02p-3, 0x1.347b0b4f881cap-58},
    {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
    {0x1.362773707ebccp-2, -0x1.963a544b672d8p-57},
    {0x1.6f61941e4def1p-2, -0x1.c63aae6f6e918p-56},
    {0x1.a64eec3cc23fdp-2, -0x1.24dec1b50b7ffp-56},
    {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
    {0x1.0657e94db30dp-1, -0x1.d5b495f6349e6p-56},
    {0x1.1e00babdefeb4p-1, -0x1.928df287a668fp-58},
    {0x1.345f01cce37bbp-1, 0x1.1021137c71102p-55},
    {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
    {0x1.5d58987169b18p-1, 0x1.0028e4bc5e7cap-57},
    {0x1.700a7c5784634p-1, -0x1.8c34d25aadef6p-56},
    {0x1.819d0b7158a4dp-1, -0x1.bf76229d3b917p-56},
    {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55},
};

/* The angle for 0 <= y <= x, where x is of moderate size. */
static pair first_octant(pair y, pair x) {
    int row = y.high / x.high * 16 + 0.5;
    pair c = widen(row / 16.0);
    pair u = divide(add(y, negate(multiply(c, x))), add(x, multiply(c, y)));
    double u2 = u.high * u.high, u4 = u2 * u2;
    double series =
        (-1.0 / 3 + u2 * (1.0 / 5)) + u4 * (-1.0 / 7 + u2 * (1.0 / 9) - u4 * (1.0 / 11));
    return add(arctangents[row], (pair){u.high, u.low + u.high * u2 * series});
}

/* The angle of (x, y), or of (-x, y) if `mirrored`, for x and y not below zero. */
static double angle(pair y, pair x, bool mirrored) {
    pair result = y.high <= x.high ? first_octant(y, x) : add(HALF_PI, negate(first_octant(x, y)));
    return mirrored ? add(add(HALF_PI, HALF_PI), negate(result)).high : result.high;
}

static double angle_of_point(double y, double x) {
    double height = fabs(y), width = fabs(x);
    if (isnan(x) || isnan(y)) return x + y;
    if (isinf(x) || isinf(y)) {
        height = isinf(y);
        width = isinf(x);
    } else if (height == 0) {
        width = 1;
    }
    /* Here the angle is the ratio, which may be too small for arithmetic in pairs. */
    if (!is_negative(x) && height < width * 0x1p-60) return with_sign_of(height / width, y);
    double size = height + width, scale = size > 0x1p400 ? 0x1p-600 : size < 0x1p-400 ? 0x1p600 : 1;
    return with_sign_of(angle(widen(height * scale), widen(width * scale), is_negative(x)), y);
}

PUBLIC double atan2(double y, double x) { return angle_of_point(y, x); }
PUBLIC double atan(double x) { return angle_of_point(x, 1); }

/* sqrt(1 - x^2). */
static pair other_side(double x) { return square_root(add(widen(1), exact_product(-x, x))); }

PUBLIC double asin(double x) {
    if (fabs(x) < TINY) return x;
    return fabs(x) <= 1 ? with_sign_of(angle(widen(fabs(x)), other_side(x), false), x)
                        : domain_error(x);
}

PUBLIC double acos(double x) {
    return fabs(x) <= 1 ? angle(other_side(x), widen(fabs(x)), x < 0) : domain_error(x);
}
