// SPDX-License-Identifier: GPL-2.0
/* The option parsers. An input is a command line, with a word on each line. */
#include <stdlib.h>
#include <string.h>

#include "cmd/query_build.h"
#include "fuzz.h"

#define MAX_WORDS 32

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint32_t grammars[] = {
		~TAKES_RECORD, ~(TAKES_PERF | TAKES_OUTPUT | TAKES_SOURCE),
	};

	for (size_t i = 0; i < ARRAY_SIZE(grammars); i++) {
		char *text = allocated(strndup((const char *)data, size)), *rest = text;
		char *argv[MAX_WORDS + 1] = { "lockmon" };
		struct query query;
		struct options options;
		int argc = 1;

		while (rest && argc < MAX_WORDS)
			argv[argc++] = strsep(&rest, "\n");
		if (!options_parse(&options, grammars[i], argc, argv)) {
			filter_text(&options.filter);
			query_for_dump(&query, &options);
			query_for_diff(&query, &options);
			for (size_t term = 0; term < options.filter.locks.count; term++)
				lock_term_matches(options.filter.locks.items[term], "&a.1+0x8?", NULL);
		}
		options_release(&options);
		free(text);
	}
	return 0;
}
