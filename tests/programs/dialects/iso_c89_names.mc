/* ISO C89 leaves these names to the program, which calls its functions before it declares them. */
#define TEXT(x) #x
main() {
    int asm = 1, typeof = 2, inline = 3, restrict = 4;
    printf("%d %d %d %s\n", round(7.6), index(7), asm + typeof + inline + restrict, TEXT(1'a'));
    return 0;
}
int round(x) double x; { return x + 0.5; }
index(x) { return x + 1; }
