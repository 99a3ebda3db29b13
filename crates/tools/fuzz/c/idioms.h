double sqrt(double), fabs(double), fmod(double, double), copysign(double, double);
double fmin(double, double), fmax(double, double);
float fabsf(float);

element array[132];
number reals[32];
unsigned char links[128];
unsigned long totals[20];
long distant[2048];
unsigned word = 0x80000001;
float single;
double whole;

/* Nothing defines it, so its address is null. */
extern int absent __attribute__((weak));

/* Its calls become tail calls only if each gets a return of its own. */
NOINLINE unsigned long last_call(int n, unsigned long x) {
    unsigned long result = n;
    if (n & 1) result = hide(x);
    else if (n & 2) result = fresh();
    else if (n & 4) mix(x);
    return result;
}

NOINLINE static void report_and_refill(unsigned long sum) {
    for (int i = 0; i < 132; i++) sum = sum * 33 + array[i], array[i] = (long)fresh() >> i % 2 * 60;
    for (int i = 0; i < 32; i++) mix_real(reals[i]), reals[i] = (signed char)fresh() / 4.f;
    for (int i = 0; i < 20; i++) sum = sum * 33 + totals[i];
    for (int i = 0; i < 128; i++) links[i] = array[i] & 127;
    mix(sum);
}
