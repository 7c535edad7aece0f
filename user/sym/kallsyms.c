// SPDX-License-Identifier: GPL-2.0
#include "sym/kallsyms.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/error.h"

#define LINE_SIZE		1024
#define BLANKS			" \t\r\n"
#define BYTE_ORDER_MARK		"\xef\xbb\xbf"

/* Parses "ADDRESS TYPE NAME [MODULE]". Returns false if the line is neither that nor blank. */
static bool add_line(struct ksym_table *table, char *line)
{
	char *rest, *address = strtok_r(line, BLANKS, &rest);
	const char *type = strtok_r(NULL, BLANKS, &rest);
	const char *name = strtok_r(NULL, BLANKS, &rest);
	struct ksym symbol = { .in_module = strtok_r(NULL, BLANKS, &rest) };

	if (!name || type[1])
		return !address;
	symbol.address = strtoull(address, &rest, 16);
	symbol.is_function = *type == 't' || *type == 'T';
	ksym_table_add(table, symbol, name);
	return !*rest;
}

int kallsyms_read_file(struct ksym_table *table, const char *path)
{
	FILE *file = fopen(path, "re");
	char line[LINE_SIZE];
	int result = 0;

	if (!file)
		return fail("%s: %m", path);
	for (size_t number = 1; !result && fgets(line, sizeof(line), file); number++) {
		bool marked = !strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK));

		if (!*line || !add_line(table, line + (marked ? strlen(BYTE_ORDER_MARK) : 0)))
			result = fail("%s: line %zu is not 'ADDRESS TYPE NAME'", path, number);
	}
	if (ferror(file))
		result = fail("%s: %m", path);
	fclose(file);
	return result;
}

/*
 * Most lines are functions, which are skipped without being parsed. After _etext
 * the type cannot be trusted, because some kernels mark their variables as code.
 */
void kallsyms_read_data(struct ksym_table *table, const char *path, bool whole)
{
	FILE *file = fopen(path, "re");
	bool leading = true, past_code = false;
	char line[LINE_SIZE];

	if (!file)
		return;
	while ((whole || leading) && fgets(line, sizeof(line), file)) {
		const char *space = strchr(line, ' ');
		bool code = space && space[1] && strchr("tTwW", space[1]);

		leading = leading && !code;
		if (!code || (past_code && !strchr(space, '[')))
			add_line(table, line);
		if (leading)
			table->leading = table->names_size;
		past_code = past_code || (code && !strcmp(space + 2, " _etext\n"));
	}
	fclose(file);
}

void kallsyms_read_builtin(struct ksym_table *table, const char *path)
{
	FILE *file = fopen(path, "re");
	char line[LINE_SIZE];

	if (!file)
		return;
	/* Modules come last, and each of their lines ends in "[MODULE]". */
	while (fgets(line, sizeof(line), file) && !strchr(line, '['))
		add_line(table, line);
	fclose(file);
}
