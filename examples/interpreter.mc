/* A stack machine. Its dispatch loop is a jump table, and its speed depends on keeping the program
 * counter and the stack pointer in registers through every case. */
#include <stdio.h>

enum opcode {
    PUSH,
    LOAD,
    STORE,
    DUPLICATE,
    ADD,
    MULTIPLY,
    AND,
    HALVE,
    LESS,
    JUMP,
    JUMP_IF_ZERO,
    CALL,
    RETURN,
    PRINT,
    HALT
};

enum variable { START, BEST, BEST_START, STEPS, VALUE, VARIABLES };

struct instruction {
    enum opcode opcode;
    int operand;
};

enum label { SEARCH = 2, NEXT = 13, REPORT = 22, COUNT = 27, LOOP = 30, EVEN = 49, DONE = 53 };

/* Finds the start below 700 with the longest Collatz sequence. */
/* clang-format off */
static const struct instruction program[] = {
    {PUSH, 1}, {STORE, START},
    [SEARCH] = {LOAD, START}, {CALL, COUNT},
    {STORE, STEPS}, {LOAD, BEST}, {LOAD, STEPS}, {LESS, 0}, {JUMP_IF_ZERO, NEXT},
    {LOAD, STEPS}, {STORE, BEST}, {LOAD, START}, {STORE, BEST_START},
    [NEXT] = {LOAD, START}, {PUSH, 1}, {ADD, 0}, {DUPLICATE, 0}, {STORE, START},
    {PUSH, 700}, {LESS, 0}, {JUMP_IF_ZERO, REPORT}, {JUMP, SEARCH},
    [REPORT] = {LOAD, BEST_START}, {PRINT, 0}, {LOAD, BEST}, {PRINT, 0}, {HALT, 0},

    /* Replaces the top of the stack by the number of steps that take it to one. */
    [COUNT] = {STORE, VALUE}, {PUSH, 0}, {STORE, STEPS},
    [LOOP] = {PUSH, 1}, {LOAD, VALUE}, {LESS, 0}, {JUMP_IF_ZERO, DONE},
    {LOAD, STEPS}, {PUSH, 1}, {ADD, 0}, {STORE, STEPS},
    {LOAD, VALUE}, {PUSH, 1}, {AND, 0}, {JUMP_IF_ZERO, EVEN},
    {LOAD, VALUE}, {PUSH, 3}, {MULTIPLY, 0}, {PUSH, 1}, {ADD, 0}, {STORE, VALUE}, {JUMP, LOOP},
    [EVEN] = {LOAD, VALUE}, {HALVE, 0}, {STORE, VALUE}, {JUMP, LOOP},
    [DONE] = {LOAD, STEPS}, {RETURN, 0},
};
/* clang-format on */

/* Returns how many instructions were executed. */
static long run(const struct instruction *code) {
    long variables[VARIABLES] = {0}, stack[16] = {0}, *top = stack;
    const struct instruction *next = code, *returns[16] = {0}, **frame = returns;
    for (long executed = 1;; executed++) {
        struct instruction current = *next++;
        switch (current.opcode) {
        case PUSH: *++top = current.operand; break;
        case LOAD: *++top = variables[current.operand]; break;
        case STORE: variables[current.operand] = *top--; break;
        case DUPLICATE: top++, top[0] = top[-1]; break;
        case ADD: top--, top[0] += top[1]; break;
        case MULTIPLY: top--, top[0] *= top[1]; break;
        case AND: top--, top[0] &= top[1]; break;
        case HALVE: top[0] /= 2; break;
        case LESS: top--, top[0] = top[0] < top[1]; break;
        case JUMP: next = code + current.operand; break;
        case JUMP_IF_ZERO:
            if (*top-- == 0) next = code + current.operand;
            break;
        case CALL: *frame++ = next, next = code + current.operand; break;
        case RETURN: next = *--frame; break;
        case PRINT: printf("%ld\n", *top--); break;
        case HALT: return executed;
        }
    }
}

int main(void) {
    printf("%ld instructions\n", run(program));
    return 0;
}
