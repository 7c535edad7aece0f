// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ustack/locate.h"
#include "ustack/objects.h"

/* An open file keeps its file system busy, so do not hold one long on the off chance. */
#define SPARE_TIME	(2 * NSEC_PER_SEC)
#define SPARE_TIME_LASTING (60 * NSEC_PER_SEC)
#define MAX_MISSING	4096
#define DELETED		" (deleted)"

static bool is_missing(const struct object *object)
{
	return object->files.fds[FILE_MAIN] < 0;
}

/*
 * A file that was not found is known by its path, and the others by inode and name.
 * Btrfs gives its subvolumes one device, and repeats inode numbers between them.
 */
static int compare_objects(const void *left, const void *right)
{
	const struct object *a = left, *b = right;

	if (is_missing(a) != is_missing(b))
		return is_missing(a) - is_missing(b);
	if (is_missing(a))
		return strcmp(a->path, b->path);
	return memcmp(&a->id, &b->id, sizeof(a->id)) ?: strcmp(basename(a->path), basename(b->path));
}

static struct object *look_up(struct objects *objects, const struct object *key)
{
	struct object **found = tfind(key, &objects->by_id, compare_objects);

	return found ? *found : NULL;
}

static void unlist(struct objects *objects, const struct object *object)
{
	if (look_up(objects, object) == object)
		tdelete(object, &objects->by_id, compare_objects);
}

static void close_if_open(int fd)
{
	if (fd >= 0)
		close(fd);
}

static void destroy(struct objects *objects, struct object **link)
{
	struct object *object = *link;

	*link = object->next;
	unlist(objects, object);
	for (int i = 0; i < FILE_COUNT; i++)
		close_if_open(object->files.fds[i]);
	free(object->path);
	free(object);
}

void objects_clear(struct objects *objects)
{
	while (objects->all)
		destroy(objects, &objects->all);
}

void objects_advance(struct objects *objects, uint64_t now)
{
	if (!objects->spare || now < objects->swept + SPARE_TIME / 4)
		return;
	objects->swept = now;
	for (struct object **link = &objects->all; *link;) {
		if ((*link)->in_use || now < (*link)->spare_until) {
			link = &(*link)->next;
			continue;
		}
		destroy(objects, link);
		objects->held--;
		objects->spare--;
	}
}

static char *copy_path(const char *path)
{
	size_t length = strlen(path), mark = strlen(DELETED);

	if (length > mark && !strcmp(path + length - mark, DELETED))
		length -= mark;
	return xasprintf("%.*s", (int)length, path);
}

/* Copies @model into the set, and takes its path and descriptors. */
static struct object *add(struct objects *objects, const struct object *model)
{
	struct object *object = xcalloc(1, sizeof(*object));

	*object = *model;
	/* If this fails, the file is only opened again. */
	tsearch(object, &objects->by_id, compare_objects);
	object->next = objects->all;
	objects->all = object;
	return object;
}

static bool is_unchanged(const struct object *object, struct stat *status)
{
	return !fstat(object->files.fds[FILE_MAIN], status) && status->st_size == object->size &&
	       status->st_mtim.tv_sec == object->modified.tv_sec &&
	       status->st_mtim.tv_nsec == object->modified.tv_nsec;
}

static struct object *find_held(struct objects *objects, const struct region *region,
				struct stat *status)
{
	struct object key = { .id = region->file, .path = copy_path(region->path) };
	struct object *object = look_up(objects, &key);

	free(key.path);
	if (!object || is_unchanged(object, status))
		return object;
	unlist(objects, object);
	return NULL;
}

/* Debug files are found at once too: a container's mounts go with its last process. */
static struct object *add_file(struct objects *objects, const struct region *region,
			       int fd, int root)
{
	struct debug_search search = {
		.reader = &objects->reader, .symfs = objects->symfs, .root = root,
	};
	struct object *object;
	struct stat status;

	if (fstat(fd, &status)) {
		close(fd);
		return NULL;
	}
	object = add(objects, &(struct object){
		.id = region->file,
		.path = copy_path(region->path),
		.files = { .fds = { fd, -1, -1 }, .serial = ++objects->last_serial },
		.modified = status.st_mtim,
		.size = status.st_size,
	});
	objects->held++;
	objects->spare++;
	search.path = object->path;
	if (reader_facts(&objects->reader, fd, &object->facts))
		find_debug_files(&search, &object->facts, &object->files);
	return object;
}

/* Returns the open file that @region maps, or NULL. */
static struct object *hold(struct objects *objects, const struct region *region,
			   const struct owner *owner)
{
	struct stat status;
	struct object *held = find_held(objects, region, &status), *object = NULL;
	int root, fd;

	if (held && (!region->file.inode || !is_newer_than(&status, region)))
		return held;
	if (!held && objects->held >= objects->limit)
		return NULL;
	root = open_root_of(owner);
	fd = open_mapped_file(region, owner, root);
	if (fd >= 0 && held) {
		object = held;
		close(fd);
	} else if (fd >= 0) {
		object = add_file(objects, region, fd, root);
	}
	close_if_open(root);
	return object;
}

void objects_note_mounts(struct objects *objects)
{
	static const char *const paths[LASTING_MOUNTS] = { "/", ".", "/tmp" };
	struct stat status;

	for (int i = 0; i < LASTING_MOUNTS; i++)
		if (!stat(paths[i], &status))
			objects->lasting[i] = status.st_dev;
}

static bool is_on_lasting_mount(const struct objects *objects, const struct region *region)
{
	for (int i = 0; i < LASTING_MOUNTS; i++)
		if (objects->lasting[i] == region->file.device)
			return true;
	return false;
}

void objects_notice(struct objects *objects, const struct region *region,
		    const struct owner *owner)
{
	bool lasting = is_on_lasting_mount(objects, region);
	struct object *object;
	struct stat status;

	if (!region->file.inode)
		return;
	object = find_held(objects, region, &status);
	/* Leave room for containers' files, which there is no finding later. */
	if (!object && objects->spare < objects->limit / (lasting ? 8 : 4) &&
	    (lasting || !is_in_plain_sight(region)))
		object = hold(objects, region, owner);
	if (object)
		object->spare_until = region->time + (lasting ? SPARE_TIME_LASTING : SPARE_TIME);
}

static struct object *stand_in_for(struct objects *objects, const struct region *region)
{
	struct object model = {
		.path = copy_path(region->path),
		.files.fds = { -1, -1, -1 },
		.in_use = true,
	};
	struct object *object = look_up(objects, &model);

	if (!object && objects->missing < MAX_MISSING) {
		objects->missing++;
		return add(objects, &model);
	}
	free(model.path);
	return object;
}

struct object *objects_resolve(struct objects *objects, struct mapping *mapping,
			       const struct owner *owner)
{
	struct object *object = mapping->object;

	/* Processes share a mapping after a fork, and one may still lead to its file. */
	if (object && (!is_missing(object) || mapping->unreachable_from == owner->pid))
		return object;
	object = hold(objects, &mapping->region, owner);
	if (!object) {
		mapping->unreachable_from = owner->pid;
		object = stand_in_for(objects, &mapping->region);
	} else if (!object->in_use) {
		object->in_use = true;
		objects->spare--;
	}
	mapping->object = object;
	return object;
}

/* lld starts segments in the middle of a page, at addresses unlike their offsets. */
uint64_t object_address(const struct object *object, uint64_t offset)
{
	for (uint32_t i = 0; i < object->facts.segment_count; i++) {
		const struct code_segment *segment = &object->facts.segments[i];

		if (offset - segment->offset < segment->size)
			return offset - segment->offset + segment->address;
	}
	return offset;
}

/* Holding a file does not stop someone from copying another program over it. */
static bool is_intact(const struct object *object, struct reader *reader)
{
	struct elf_facts facts;
	struct stat status;

	return is_unchanged(object, &status) ||
	       (reader_facts(reader, object->files.fds[FILE_MAIN], &facts) &&
		build_id_equal(&facts.id, &object->facts.id));
}

bool object_ask(struct object *object, struct reader *reader, enum reader_op op,
		uint64_t address, union reader_answer *answer)
{
	struct reader_question question = { .address = address, .files = object->files, .op = op };
	enum reader_result result;

	if (!object->facts.segment_count || object->fatal_ops & 1U << op ||
	    !is_intact(object, reader))
		return false;
	result = reader_ask(reader, &question, answer);
	if (result == READER_KILLED)
		object->fatal_ops |= 1U << op;
	return result == READER_ANSWERED;
}
