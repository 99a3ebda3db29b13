/* Fills a database file, indexes it, and queries and changes it. */
#include "sqlite3.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char script[] =
    "CREATE TABLE item(id INTEGER PRIMARY KEY, shelf INTEGER, name TEXT, price REAL);"
    "CREATE TABLE shelf(id INTEGER PRIMARY KEY, room TEXT);"
    "BEGIN;"
    "WITH RECURSIVE n(i) AS (VALUES(1) UNION ALL SELECT i + 1 FROM n WHERE i < 4000) INSERT INTO item"
    "  SELECT i, i * 7919 % 50, printf('item-%x-%d', i * 2654435761 % 65521, i % 13), i * 37 % 1000 / 8.0 FROM n;"
    "INSERT INTO shelf SELECT DISTINCT shelf, char(65 + shelf % 5) FROM item;"
    "CREATE INDEX by_name ON item(name);"
    "COMMIT;"
    "SELECT room, count(*), sum(price), min(name) FROM item JOIN shelf ON shelf.id = item.shelf GROUP BY room;"
    "SELECT count(*) FROM item WHERE name LIKE '%a_-1%';"
    "SELECT id, name FROM item ORDER BY price DESC, name LIMIT 3;"
    "SELECT sum(r) FROM (SELECT rank() OVER (PARTITION BY shelf ORDER BY price) AS r FROM item WHERE id < 1500);"
    "BEGIN; DELETE FROM item WHERE id % 2; ROLLBACK;"
    "UPDATE item SET name = upper(name), price = price * 1.1 WHERE shelf < 10;"
    "SELECT round(avg(price), 4), json_extract(json_group_array(name), '$[7]') FROM item WHERE shelf = 3;"
    "SELECT date('2000-02-28', '+2 days'), 1.0 / 3;"
    "PRAGMA integrity_check;";

static int print_row(void *unused, int count, char **values, char **names) {
    for (int i = 0; i < count; i++) printf("%s%c", values[i] ? values[i] : "null", i + 1 < count ? '|' : '\n');
    return 0;
}

int main(void) {
    char name[] = "/tmp/sqlite-XXXXXX";
    sqlite3 *database;
    close(mkstemp(name));
    int failed = sqlite3_open(name, &database) || sqlite3_exec(database, script, print_row, NULL, NULL);
    if (failed) fprintf(stderr, "%s\n", sqlite3_errmsg(database));
    return sqlite3_close(database) | remove(name) | failed;
}
