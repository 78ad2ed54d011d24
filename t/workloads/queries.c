/* Three kinds of work for SQLite, in memory. SLOW is the extra work of look_up, in percent.
 *
 * usage: queries ROUNDS SLOW
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#define KEEP __attribute__((noinline))

/* Declared here, so that only the library need be installed: link with -l:libsqlite3.so.0. */
struct sqlite3;
int sqlite3_open(const char *path, struct sqlite3 **database);
int sqlite3_exec(struct sqlite3 *database, const char *sql, void *callback, void *context,
		 char **message);

static struct sqlite3 *database;

#define RUN(sql)                                                                                   \
	if (sqlite3_exec(database, sql, NULL, NULL, NULL))                                         \
	errx(2, "cannot run %s", sql)

KEEP static void load(void)
{
	RUN("DROP TABLE IF EXISTS t; CREATE TABLE t(k INTEGER, v TEXT); CREATE INDEX i ON t(k);"
	    "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n WHERE x < 10000)"
	    "INSERT INTO t SELECT x * 7919 % 10007, printf('%08x', x * 2654435761 % 1000) FROM n");
}

KEEP static void report(void)
{
	RUN("SELECT v, count(*), sum(k) FROM t GROUP BY v ORDER BY 3");
}

KEEP static void look_up(int count)
{
	char sql[64];

	for (int i = 0; i < count; i++) {
		snprintf(sql, sizeof(sql), "SELECT v FROM t WHERE k = %d", i * 31 % 10007);
		RUN(sql);
	}
}

int main(int argc, char **argv)
{
	if (argc != 3 || sqlite3_open(":memory:", &database))
		errx(2, "usage: queries ROUNDS SLOW");
	for (int round = atoi(argv[1]); round > 0; round--) {
		load();
		report();
		look_up(10 * (100 + atoi(argv[2])));
	}
	return 0;
}
