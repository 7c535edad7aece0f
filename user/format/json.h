/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers for JSON output. Those that return a json_t return a new reference. */
#ifndef LOCKMON_FORMAT_JSON_H
#define LOCKMON_FORMAT_JSON_H

#include <jansson.h>
#include <stdio.h>

#include "model/view.h"

/* Sets @key, and takes over the reference to @value. NULL becomes JSON's null. */
void json_set(json_t *object, const char *key, json_t *value);
json_t *json_count(uint64_t value);
/* These two return NULL, which json_set() takes for null, if there is no value. */
json_t *json_actor_id(const struct actor *actor);
json_t *json_timestamp(uint64_t ns);
json_t *json_origin(const struct origin *origin);
/* Arrays of their names. */
json_t *json_stack(const struct stack *stack);
json_t *json_types(uint32_t types);
json_t *json_dims(uint32_t dims);
json_t *json_strings(const struct string_list *strings);
/* An array of the items. */
json_t *json_skipped(const struct skipped *skipped);
/* An object with the number of lost waits for each reason. */
json_t *json_losses(const struct snapshot *snapshot);
/* Sets a key for each of @by, with the ids, place and type that go with them. */
void json_set_dims(json_t *object, const struct row *row, const struct dim_list *by);

/* Writes @value on one line, without a newline, and drops the reference. */
void json_put(FILE *out, json_t *value);
/* The same for an object that is not empty, but leaves off its closing brace. */
void json_put_open(FILE *out, json_t *object);

#endif
