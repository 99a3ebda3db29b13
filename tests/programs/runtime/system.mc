// `system` and `popen` run a command in a shell. Only QEMU can run this: the simulator starts no processes.
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

int main(void) {
    int status = system("exit 3");
    printf("%d %d %d\n", WIFEXITED(status), WIFSIGNALED(status), WEXITSTATUS(status));
    status = system("kill -9 $$");
    printf("%d %d %d\n", WIFEXITED(status), WIFSIGNALED(status), WTERMSIG(status));

    FILE *to = popen("read number; exit $number", "w"), *from = popen("echo hello", "r"), *file = tmpfile();
    flockfile(from);
    for (int character; (character = getc_unlocked(from)) != EOF;) putc_unlocked(character, file);
    funlockfile(from);
    fputs("7", to);
    printf("%d\n", WEXITSTATUS(pclose(to)));
    printf("%d %d\n", pclose(from), popen("true", "x") == NULL);
    fseeko(file, -2, SEEK_END);
    printf("%ld\n", (long)ftello(file));
}
