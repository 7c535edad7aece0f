// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <search.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ustack/dso.h"
#include "ustack/locate.h"

/* How long a file opened in advance stays open. It blocks unmounting, so keep this short. */
#define PREOPEN_TIME	(2 * NSEC_PER_SEC)
#define PREOPEN_TIME_PERMANENT (60 * NSEC_PER_SEC)
#define DELETED_IDLE_TIME (60 * NSEC_PER_SEC)
#define MAX_MISSING	4096
#define DELETED		" (deleted)"

static bool is_missing(const struct dso *dso)
{
	return dso->files.fds[FILE_MAIN] < 0;
}

/*
 * Placeholders are keyed by path, and open files by identity and base name. Frames show that
 * name, which hard links do not share.
 */
static int compare_dsos(const void *left, const void *right)
{
	const struct dso *a = left, *b = right;

	if (is_missing(a) != is_missing(b))
		return is_missing(a) - is_missing(b);
	if (is_missing(a))
		return strcmp(a->path, b->path);
	return memcmp(&a->id, &b->id, sizeof(a->id)) ?:
	       strcmp(basename(a->path), basename(b->path));
}

static struct dso *look_up(struct dso_cache *cache, const struct dso *key)
{
	struct dso **found = tfind(key, &cache->by_id, compare_dsos);

	return found ? *found : NULL;
}

static void unlist(struct dso_cache *cache, const struct dso *dso)
{
	if (look_up(cache, dso) == dso)
		tdelete(dso, &cache->by_id, compare_dsos);
}

static void close_if_open(int fd)
{
	if (fd >= 0)
		close(fd);
}

static void close_files(struct dso *dso)
{
	for (int i = 0; i < FILE_COUNT; i++) {
		close_if_open(dso->files.fds[i]);
		dso->files.fds[i] = -1;
	}
}

static void destroy(struct dso_cache *cache, struct dso **link)
{
	struct dso *dso = *link;

	*link = dso->next;
	unlist(cache, dso);
	close_files(dso);
	free(dso->path);
	free(dso);
}

void dso_cache_clear(struct dso_cache *cache)
{
	while (cache->all)
		destroy(cache, &cache->all);
	while (cache->expired)
		destroy(cache, &cache->expired);
	while (cache->closed)
		destroy(cache, &cache->closed);
}

/* Moves the DSO at @link to the head of @list. */
static void move(struct dso **link, struct dso **list)
{
	struct dso *dso = *link;

	*link = dso->next;
	dso->next = *list;
	*list = dso;
}

static void note_use(struct dso *dso, const struct task_ids *task, uint64_t time)
{
	dso->last_user = task->pid;
	dso->last_used = MAX(dso->last_used, time);
	dso->abandoned = 0;
}

/*
 * Whether we may be all that keeps a deleted file on the disk. No event reports an unmapping,
 * so a process that lives on is taken to have dropped a file that it has long left unused.
 */
static bool is_abandoned(const struct dso *dso, uint64_t now)
{
	struct stat status;

	return dso->id.inode &&
	       (now > dso->last_used + DELETED_IDLE_TIME || (kill(dso->last_user, 0) && errno == ESRCH)) &&
	       !fstat(dso->files.fds[FILE_MAIN], &status) && !status.st_nlink;
}

static bool has_expired(struct dso *dso, uint64_t now)
{
	if (!dso->in_use && now >= dso->keep_until)
		return true;
	if (!dso->abandoned && is_abandoned(dso, now))
		dso->abandoned = now;
	/* The last samples of a process arrive after it has exited. */
	return dso->abandoned && now >= dso->abandoned + PREOPEN_TIME;
}

void dso_cache_expire(struct dso_cache *cache, uint64_t now)
{
	if (now < cache->swept + PREOPEN_TIME / 4)
		return;
	cache->swept = now;
	for (struct dso **link = &cache->all; *link;) {
		if (!has_expired(*link, now)) {
			link = &(*link)->next;
		} else if ((*link)->in_use) {
			unlist(cache, *link);
			move(link, &cache->expired);
		} else {
			destroy(cache, link);
			cache->held--;
			cache->unused--;
		}
	}
}

void dso_cache_close_expired(struct dso_cache *cache)
{
	close_files(cache->expired);
	cache->expired->fatal_ops = ~0U;
	move(&cache->expired, &cache->closed);
	cache->held--;
}

static char *copy_path(const char *path)
{
	size_t length = strlen(path), mark = strlen(DELETED);

	if (length > mark && !strcmp(path + length - mark, DELETED))
		length -= mark;
	return xasprintf("%.*s", (int)length, path);
}

/* Adds a copy of @model to the cache, which takes ownership of its path and descriptors. */
static struct dso *add(struct dso_cache *cache, const struct dso *model)
{
	struct dso *dso = xcalloc(1, sizeof(*dso));

	*dso = *model;
	/* If this fails, the only cost is that the file is opened again next time. */
	tsearch(dso, &cache->by_id, compare_dsos);
	dso->next = cache->all;
	cache->all = dso;
	return dso;
}

static bool is_unchanged(const struct dso *dso, struct stat *status)
{
	return !fstat(dso->files.fds[FILE_MAIN], status) && status->st_size == dso->size &&
	       status->st_mtim.tv_sec == dso->modified.tv_sec &&
	       status->st_mtim.tv_nsec == dso->modified.tv_nsec;
}

static struct dso *find_held(struct dso_cache *cache, const struct region *region,
			     struct stat *status)
{
	struct dso key = { .id = region->file, .path = copy_path(region->path) };
	struct dso *dso = look_up(cache, &key);

	free(key.path);
	if (!dso || is_unchanged(dso, status))
		return dso;
	unlist(cache, dso);
	return NULL;
}

/* Opens the debug files now too, as a container's mounts vanish with its last process. */
static struct dso *add_file(struct dso_cache *cache, const struct region *region,
			    int fd, int root)
{
	struct debug_search search = {
		.worker = &cache->worker, .symfs = cache->symfs, .root = root,
	};
	struct dso *dso;
	struct stat status;

	if (fstat(fd, &status)) {
		close(fd);
		return NULL;
	}
	dso = add(cache, &(struct dso){
		.id = region->file,
		.path = copy_path(region->path),
		.files = { .fds = { fd, -1, -1 }, .serial = ++cache->last_serial },
		.modified = status.st_mtim,
		.size = status.st_size,
	});
	cache->held++;
	cache->unused++;
	search.path = dso->path;
	if (elf_worker_read_info(&cache->worker, fd, &dso->info))
		find_debug_files(&search, &dso->info, &dso->files);
	return dso;
}

/* Returns the open file that @region maps, or NULL. Fills in the region's subvolume. */
static struct dso *hold(struct dso_cache *cache, struct region *region, const struct task_ids *task)
{
	struct stat status;
	struct dso *dso = find_held(cache, region, &status);
	int root, fd;

	if (dso && (!region->file.inode || !file_is_newer(&status, region)))
		return dso;
	root = open_root_of(task);
	fd = open_mapped_file(region, task, root);
	dso = NULL;
	if (fd >= 0 && !fstat(fd, &status)) {
		region->file.subvolume = subvolume_of(&status, region);
		dso = find_held(cache, region, &status);
	}
	if (fd >= 0 && !dso && cache->held < cache->limit)
		dso = add_file(cache, region, fd, root);
	else
		close_if_open(fd);
	close_if_open(root);
	return dso;
}

void dso_cache_note_mounts(struct dso_cache *cache)
{
	static const char *const paths[PERMANENT_MOUNTS] = { "/", ".", "/tmp" };
	struct stat status;

	for (int i = 0; i < PERMANENT_MOUNTS; i++)
		if (!stat(paths[i], &status))
			cache->permanent[i] = status.st_dev;
}

static bool is_on_permanent_mount(const struct dso_cache *cache, const struct region *region)
{
	for (int i = 0; i < PERMANENT_MOUNTS; i++)
		if (cache->permanent[i] == region->file.device)
			return true;
	return false;
}

void dso_cache_preopen(struct dso_cache *cache, struct region *region,
		       const struct task_ids *task)
{
	bool permanent = is_on_permanent_mount(cache, region);
	struct dso *dso;
	struct stat status;

	if (!region->file.inode)
		return;
	dso = find_held(cache, region, &status);
	/* Leave room for containers' files, which cannot be opened later. */
	if (!dso && cache->unused < cache->limit / (permanent ? 8 : 4) &&
	    (permanent || !region_is_at_path(region)))
		dso = hold(cache, region, task);
	if (!dso)
		return;
	dso->keep_until = region->time + (permanent ? PREOPEN_TIME_PERMANENT : PREOPEN_TIME);
	note_use(dso, task, region->time);
}

static struct dso *placeholder_for(struct dso_cache *cache, const struct region *region)
{
	struct dso model = {
		.path = copy_path(region->path),
		.files.fds = { -1, -1, -1 },
		.in_use = true,
	};
	struct dso *dso = look_up(cache, &model);

	if (!dso && cache->missing < MAX_MISSING) {
		cache->missing++;
		return add(cache, &model);
	}
	free(model.path);
	return dso;
}

struct dso *dso_cache_resolve(struct dso_cache *cache, struct mapping *mapping,
			      const struct task_ids *task)
{
	struct dso *dso = mapping->dso;

	/* Forked processes share a mapping, so retry a missing file through this process. */
	if (!dso || (is_missing(dso) && mapping->unreachable_from != task->pid)) {
		dso = hold(cache, &mapping->region, task);
		mapping->unreachable_from = dso ? 0 : task->pid;
		dso = dso ?: placeholder_for(cache, &mapping->region);
		mapping->dso = dso;
	}
	if (!dso)
		return NULL;
	cache->unused -= !dso->in_use;
	dso->in_use = true;
	note_use(dso, task, cache->swept);
	return dso;
}

/*
 * Goes by segment, not by page: lld starts segments mid-page, each with its own
 * address offset.
 */
uint64_t dso_address(const struct dso *dso, uint64_t offset)
{
	for (uint32_t i = 0; i < dso->info.segment_count; i++) {
		const struct code_segment *segment = &dso->info.segments[i];

		if (offset - segment->offset < segment->size)
			return offset - segment->offset + segment->address;
	}
	return offset;
}

/* Whether the content is still the same. An open file can be overwritten in place, as by cp. */
static bool is_intact(const struct dso *dso, struct elf_worker *worker)
{
	struct elf_info info;
	struct stat status;

	return is_unchanged(dso, &status) ||
	       (elf_worker_read_info(worker, dso->files.fds[FILE_MAIN], &info) &&
		build_id_equal(&info.id, &dso->info.id));
}

bool dso_request(struct dso *dso, struct elf_worker *worker, enum elf_op op,
		 uint64_t address, union elf_reply *reply)
{
	struct elf_request request = { .address = address, .files = dso->files, .op = op };
	enum elf_result result;

	if (!dso->info.segment_count || dso->fatal_ops & 1U << op ||
	    !is_intact(dso, worker))
		return false;
	result = elf_worker_request(worker, &request, reply);
	if (result == ELF_WORKER_KILLED)
		dso->fatal_ops |= 1U << op;
	return result == ELF_REPLIED;
}
