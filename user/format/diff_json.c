// SPDX-License-Identifier: GPL-2.0
#include "format/diff.h"
#include "format/json.h"

static json_t *side_json(const struct comparison *comparison, const struct change *change,
			 enum side side, json_t *object)
{
	json_set(object, "count_per_s",
		 json_real(change_value(comparison, change, side, COLUMN_COUNT)));
	json_set(object, "total_ns_per_s",
		 json_real(change_value(comparison, change, side, COLUMN_TOTAL)));
	return object;
}

static json_t *figures_json(const struct tally *tally)
{
	static const enum column figures[] = { COLUMN_COUNT, COLUMN_TOTAL, COLUMN_P99, COLUMN_MAX };
	static const struct tally nothing;
	json_t *object = json_object();
	uint64_t value;

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		json_set(object, columns[figures[i]].key,
			 column_value(figures[i], tally ?: &nothing, &value) ? json_count(value) :
									       NULL);
	return object;
}

/* The whole has a report's summary on each side; a row has its figures. */
static void set_change(json_t *object, const struct comparison *comparison,
		       const struct change *change)
{
	for (unsigned int side = 0; side < SIDE_COUNT; side++)
		json_set(object, side_name(side),
			 side_json(comparison, change, side,
				   change->row ? figures_json(change->tally[side]) :
						 json_summary(&comparison->views[side])));
	json_set(object, "delta_count_per_s",
		 json_real(change_growth(comparison, change, COLUMN_COUNT)));
	json_set(object, "delta_total_ns_per_s",
		 json_real(change_growth(comparison, change, COLUMN_TOTAL)));
}

static json_t *row_json(const struct comparison *comparison, const struct change *change)
{
	struct row row = { .key = change->row->key, .types = change->types };
	json_t *object = json_object();

	json_set_dims(object, &row, &comparison->views[SIDE_AFTER].spec.by);
	set_change(object, comparison, change);
	if (comparison->gated)
		json_set(object, "regressed", json_boolean(change->regressed));
	return object;
}

void diff_print_json(FILE *out, const struct comparison *comparison)
{
	json_t *object = json_object();

	set_change(object, comparison, &comparison->whole);
	if (comparison->gated)
		json_set(object, "regressed", json_boolean(comparison->worst_regression));
	json_set(object, "notes", comparison->caveat ? json_pack("[s]", comparison->caveat) :
						       json_array());
	json_put_open(out, object);
	fputs(",\"rows\":[", out);
	for (size_t i = 0; i < comparison->shown; i++) {
		fputs(i ? ",\n" : "\n", out);
		json_put(out, row_json(comparison, &comparison->changes[i]));
	}
	fputs("]}\n", out);
}
