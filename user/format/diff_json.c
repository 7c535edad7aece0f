// SPDX-License-Identifier: GPL-2.0
/* diff's JSON. Jansson quotes the names. Numbers are most of a row, and are printed directly. */
#include <inttypes.h>

#include "format/diff.h"
#include "format/json_report.h"

static void put_rates(FILE *out, const char *prefix, double count, double total)
{
	fprintf(out, ",\"%scount_per_s\":%.12g,\"%stotal_ns_per_s\":%.12g", prefix, count, prefix,
		total);
}

/* Opens a JSON object and prints @tally's figures in it. The caller closes it. */
static void put_figures(FILE *out, const struct tally *tally)
{
	static const enum column figures[] = { COLUMN_COUNT, COLUMN_TOTAL, COLUMN_P99, COLUMN_MAX };
	static const struct tally nothing;
	uint64_t value;

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		const char *key = columns[figures[i]].key;

		putc(i ? ',' : '{', out);
		if (column_value(figures[i], tally ?: &nothing, &value))
			fprintf(out, "\"%s\":%" PRIu64, key, value);
		else
			fprintf(out, "\"%s\":null", key);
	}
}

/* Prints both sides into an open object. For the totals, each side has a full summary. */
static void put_change(FILE *out, const struct comparison *comparison, const struct change *change,
		       bool regressed)
{
	for (unsigned int side = 0; side < SIDE_COUNT; side++) {
		fprintf(out, ",\"%s\":", side_name(side));
		if (change->row)
			put_figures(out, change->tally[side]);
		else
			json_put_open(out, json_summary(&comparison->views[side]));
		put_rates(out, "", change_value(comparison, change, side, COLUMN_COUNT),
			  change_value(comparison, change, side, COLUMN_TOTAL));
		putc('}', out);
	}
	put_rates(out, "delta_", change_growth(comparison, change, COLUMN_COUNT),
		  change_growth(comparison, change, COLUMN_TOTAL));
	if (comparison->threshold)
		fprintf(out, ",\"regressed\":%s", regressed ? "true" : "false");
}

static void put_row(FILE *out, const struct comparison *comparison, const struct change *change)
{
	struct row row = change_row(change);
	json_t *names = json_object();

	json_set_dims(names, &row, &comparison->views[SIDE_AFTER].spec.by);
	json_put_open(out, names);
	put_change(out, comparison, change, change->regressed);
	putc('}', out);
}

void diff_print_json(FILE *out, const struct comparison *comparison)
{
	json_put_open(out, json_pack("{so so}", "notes", json_strings(&comparison->notes),
				     "uncompared", json_types(comparison->uncompared)));
	put_change(out, comparison, &comparison->whole, comparison->worst_regression);
	fputs(",\"rows\":[", out);
	for (size_t i = 0; i < comparison->shown; i++) {
		fputs(i ? ",\n" : "\n", out);
		put_row(out, comparison, &comparison->changes[i]);
	}
	fputs("]}\n", out);
}
