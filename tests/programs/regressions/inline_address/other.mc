inline int next(int a) { return a + 1; }
extern int next(int);
int (*seen_elsewhere(void))(int) { return next; }
