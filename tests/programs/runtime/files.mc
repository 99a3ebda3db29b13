/* Streams on real files: modes, seeking, pushback, buffering and errors. */
#include "support.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static void show_file(const char *name) {
    char text[64];
    int descriptor = open(name, O_RDONLY);
    printf("[%.*s]\n", (int)read(descriptor, text, sizeof text), text);
    CHECK(close(descriptor) == 0);
}

static void modes(const char *name) {
    FILE *file = fopen(name, "wx");
    CHECK(fputs("one", file) >= 0 && ftell(file) == 3 && !isatty(fileno(file)));
    CHECK(fgetc(file) == EOF && ferror(file) && !feof(file));
    clearerr(file);
    CHECK(!ferror(file) && fclose(file) == 0 && !fopen(name, "wx") && errno == EEXIST);

    file = fopen(name, "a+");
    CHECK(fgetc(file) == 'o' && fseek(file, 0, SEEK_SET) == 0 && fprintf(file, " %s", "two") == 4 &&
          ftell(file) == 7);
    CHECK(freopen(name, "r+", file) == file && fgetc(file) == 'o' && fseek(file, 0, SEEK_CUR) == 0);
    CHECK(fputc('N', file) == 'N' && fflush(file) == 0 && fgetc(file) == 'e' && fclose(file) == 0);
    show_file(name);

    file = fdopen(open(name, O_RDONLY), "r");
    CHECK(fputc('x', file) == EOF && ferror(file) && fprintf(file, "x") < 0 && fclose(file) == 0);
    CHECK(!fopen(name, "z") && errno == EINVAL);
}

static void buffering(const char *name, int mode) {
    FILE *file = fopen(name, "w");
    CHECK(setvbuf(file, NULL, mode, BUFSIZ) == 0);
    fputs("line", file);
    show_file(name);
    putc('\n', file);
    show_file(name);
    fputs("rest", file);
    fflush(NULL);
    show_file(name);
    fclose(file);
}

static void lines_and_pushback(void) {
    FILE *file = tmpfile();
    char text[8], *line = NULL;
    size_t capacity = 0;
    fpos_t mark;
    fprintf(file, "short\nlonger than eight\n%20000d\nlast", 5);
    rewind(file);
    CHECK(ungetc('>', file) == '>' && getc(file) == '>');
    for (int i = 0; i < 4; i++) printf("<%s>", fgets(text, sizeof text, file));
    CHECK(getline(&line, &capacity, file) == 20001 && strcmp(line + 19998, " 5\n") == 0);
    CHECK(fgetpos(file, &mark) == 0 && getc(file) == 'l' && ungetc('L', file) == 'L');
    printf("%ld ", ftell(file));
    puts(fgets(text, sizeof text, file));
    CHECK(feof(file) && !fgets(text, sizeof text, file) && getline(&line, &capacity, file) == -1);
    CHECK(ungetc(0xff, file) == 0xff && !feof(file) && getc(file) == 0xff && getc(file) == EOF);
    CHECK(fsetpos(file, &mark) == 0 && getdelim(&line, &capacity, 's', file) == 3);
    CHECK(fseek(file, -1, SEEK_SET) == -1 && getc(file) == 't');
    free(line);
    fclose(file);
}

/* Random reads, writes and seeks, against a copy of the file in memory. */
static void random_access(void) {
    static unsigned char model[50000], data[20000];
    FILE *file = tmpfile();
    CHECK(fwrite(model, 10, sizeof model / 10, file) == sizeof model / 10);
    for (int round = 0; round < 150; round++) {
        long position = next_random() % 10000;
        CHECK(fseek(file, position - (long)sizeof model, SEEK_END) == 0);
        for (int step = 0; step < 4; step++) {
            size_t size = next_random() % (step % 2 ? 50 : 19000);
            if (round % 2) {
                CHECK(fread(data, 1, size, file) == size &&
                      memcmp(data, model + position, size) == 0);
            } else {
                for (size_t i = 0; i < size; i += 7) model[position + i] = round + i;
                CHECK(fwrite(model + position, 1, size, file) == size);
            }
            position += size;
            CHECK(ftell(file) == position);
        }
    }
    CHECK(fseek(file, -10, SEEK_END) == 0 && fread(data, 4, 5, file) == 2 && feof(file));
    fclose(file);
}

int main(void) {
    char name[L_tmpnam], other[L_tmpnam];
    CHECK(tmpnam(name) && tmpnam(other));
    modes(name);
    buffering(name, _IOFBF);
    buffering(name, _IOLBF);
    buffering(name, _IONBF);
    CHECK(rename(name, other) == 0 && access(other, F_OK) == 0 && remove(other) == 0);
    lines_and_pushback();
    random_access();

    fflush(stdout);
    CHECK(dup2(STDOUT_FILENO, STDERR_FILENO) == STDERR_FILENO && !fopen(name, "r"));
    perror("fopen");
}
