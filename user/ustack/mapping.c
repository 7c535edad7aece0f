// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "ustack/mapping.h"

bool region_has_file(const struct region *region)
{
	return region->file.inode || !strcmp(region->path, VDSO_PATH);
}

bool regions_agree(const struct region *a, const struct region *b)
{
	return a->file.device == b->file.device && a->file.inode == b->file.inode &&
	       a->start - a->offset == b->start - b->offset;
}

bool mapping_push(struct mapping **chain, const struct region *region)
{
	size_t size = strlen(region->path) + 1;
	struct mapping *mapping = calloc(1, sizeof(*mapping) + size);

	if (!mapping)
		return false;
	mapping->region = *region;
	mapping->region.path = memcpy(mapping->path, region->path, size);
	mapping->older = *chain;
	mapping->references = 1;
	mapping->length = *chain ? (*chain)->length + 1 : 1;
	*chain = mapping;
	return true;
}

struct mapping *mapping_get(struct mapping *chain)
{
	if (chain)
		chain->references++;
	return chain;
}

void mapping_put(struct mapping *chain)
{
	while (chain && !--chain->references) {
		struct mapping *older = chain->older;

		free(chain);
		chain = older;
	}
}

struct mapping *mapping_find(struct mapping *chain, uint64_t start, uint64_t end, uint64_t time)
{
	for (; chain; chain = chain->older)
		if (chain->region.start < end && start < chain->region.end &&
		    chain->region.time <= time)
			break;
	return chain;
}
