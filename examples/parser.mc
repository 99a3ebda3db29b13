/* A recursive-descent parser and an evaluator for arithmetic: many small calls, switches on
 * characters, and state kept behind a pointer. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { TEXT_SIZE = 8192, DEPTH = 9, EXPRESSIONS = 150 };

struct node {
    char kind; /* An operator, '#' for a number or '$' for a variable. */
    uint32_t value;
    const struct node *left, *right;
};

/* Each node takes at least one character, so the pool cannot run out. */
struct parser {
    const char *next;
    struct node pool[TEXT_SIZE];
    int used;
};

static const struct node *parse_expression(struct parser *parser, int least_precedence);

static const struct node *make(struct parser *parser, struct node node) {
    parser->pool[parser->used] = node;
    return &parser->pool[parser->used++];
}

static char peek(struct parser *parser) {
    while (*parser->next == ' ') parser->next++;
    return *parser->next;
}

static int precedence(char symbol) {
    switch (symbol) {
    case '|': return 1;
    case '^': return 2;
    case '+':
    case '-': return 3;
    case '*': return 4;
    default: return 0;
    }
}

static const struct node *parse_operand(struct parser *parser) {
    char first = peek(parser);
    parser->next++;
    if (first >= 'a' && first <= 'z')
        return make(parser, (struct node){.kind = '$', .value = first - 'a'});
    if (first == '~')
        return make(parser, (struct node){.kind = '~', .left = parse_operand(parser)});
    if (first >= '0' && first <= '9') {
        uint32_t value = first - '0';
        while (*parser->next >= '0' && *parser->next <= '9')
            value = value * 10 + (*parser->next++ - '0');
        return make(parser, (struct node){.kind = '#', .value = value});
    }
    const struct node *inner = first == '(' ? parse_expression(parser, 1) : NULL;
    if (!inner || peek(parser) != ')') {
        printf("syntax error\n");
        exit(EXIT_FAILURE);
    }
    parser->next++;
    return inner;
}

static const struct node *parse_expression(struct parser *parser, int least_precedence) {
    const struct node *left = parse_operand(parser);
    for (char symbol; precedence(symbol = peek(parser)) >= least_precedence;) {
        parser->next++;
        const struct node *right = parse_expression(parser, precedence(symbol) + 1);
        left = make(parser, (struct node){.kind = symbol, .left = left, .right = right});
    }
    return left;
}

static uint32_t evaluate(const struct node *node, const uint32_t variables[26]) {
    switch (node->kind) {
    case '#': return node->value;
    case '$': return variables[node->value];
    case '~': return ~evaluate(node->left, variables);
    }
    uint32_t left = evaluate(node->left, variables), right = evaluate(node->right, variables);
    switch (node->kind) {
    case '|': return left | right;
    case '^': return left ^ right;
    case '+': return left + right;
    case '-': return left - right;
    default: return left * right;
    }
}

static unsigned random_below(unsigned limit) {
    static uint64_t seed = 5;
    seed = seed * 2862933555777941757 + 3037000493;
    return (seed >> 32) * limit >> 32;
}

/* Writes a random expression, of fewer than 10 * 2^depth characters, and returns its end. */
static char *generate(char *out, int depth) {
    if (depth == 0 || random_below(10) == 0) {
        if (random_below(2)) *out++ = 'a' + random_below(26);
        else
            for (int digits = 1 + random_below(4); digits > 0; digits--)
                *out++ = '0' + random_below(10);
        return out;
    }
    unsigned wrapping = random_below(4);
    if (wrapping == 0) *out++ = '~';
    if (wrapping <= 1) *out++ = '(';
    out = generate(out, depth - 1);
    *out++ = ' ', *out++ = "++--**^|"[random_below(8)], *out++ = ' ';
    out = generate(out, depth - 1);
    if (wrapping <= 1) *out++ = ')';
    return out;
}

int main(void) {
    static char text[TEXT_SIZE];
    static struct parser parser;
    uint32_t variables[26] = {0}, checksum = 0;
    long nodes = 0;
    for (int i = 0; i < EXPRESSIONS; i++) {
        *generate(text, i < 3 ? 3 : DEPTH) = '\0';
        parser.next = text;
        parser.used = 0;
        uint32_t value = variables[i % 26] = evaluate(parse_expression(&parser, 1), variables);
        if (i < 3) printf("%c = %s = %u\n", 'a' + i, text, value);
        checksum = checksum * 131 + value;
        nodes += parser.used;
    }
    printf("%ld nodes, checksum %08x\n", nodes, checksum);
    return 0;
}
