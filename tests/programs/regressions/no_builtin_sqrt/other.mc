double sqrt(double x) { return 42; }
double fabs(double x) { return 43; }
void abort(void) {}
