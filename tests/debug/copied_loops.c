// Loops that are unrolled, jammed, versioned and peeled. On each marked line, `sum` is 1 + 2 + ... + `x`.
#define APART __attribute__((noinline))
int numbers[24], sums[24], grid[6][24];
volatile int count = 23;

APART void unrolled(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) {
        int x = numbers[i];
        sum += x;
        sums[i] = sum ^ x; // unrolled
    }
}

APART void flattened(void) {
    int sum = 0;
    for (int i = 0; i < 6; i++) {
        int x = numbers[i];
        sum += x;
        sums[i] = sum ^ x; // flattened
    }
}

APART void unswitched(int n, int *to, const int *from, int negates) {
    int sum = 0;
    for (int i = 0; i < n; i++) {
        int x = from[i];
        sum += x;
        if (i == 0) count = n;
        if (negates) count = -n;
        to[i] = sum ^ x; // unswitched
    }
}

APART void jammed(int n) {
    for (int row = 0; row < 6; row++) {
        int sum = 0;
        for (int i = 0; i < n; i++) {
            int x = numbers[i];
            sum += x;
            grid[row][i] += sum ^ x; // jammed
        }
    }
}

int main(void) {
    int n = count;
    for (int i = 0; i < n; i++) numbers[i] = i + 1;
    unrolled(n);
    flattened();
    unswitched(n, sums, numbers, n & 1);
    jammed(n);
    return 0;
}
