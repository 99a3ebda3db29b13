long blend(long *p, long weight) {
    long a = p[0], b = p[1];
    long scale = weight * 4 + 0;
    return (a * b + scale) * (a - b);
}
