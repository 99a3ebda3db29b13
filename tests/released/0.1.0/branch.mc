/* So simple that every optimiser should leave the same blocks, which its profile then fits. */
int putchar(int);

int main(int count, char **arguments) {
    if (count > 1) putchar(arguments[1][0]);
    return 0;
}
