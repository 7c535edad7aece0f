/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Looks up a path as a process with another root directory would. openat2() does that too, but
 * only since Linux 5.6. There is no state, so any thread may call this.
 */
#ifndef LOCKMON_UTIL_IN_ROOT_H
#define LOCKMON_UTIL_IN_ROOT_H

/*
 * Returns an O_PATH descriptor, which the caller closes, or -1. Neither ".." nor a symbolic link
 * leads out of @root, which may be -1.
 */
int find_in_root(int root, const char *path);

#endif
