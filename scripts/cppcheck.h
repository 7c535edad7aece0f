/* SPDX-License-Identifier: GPL-2.0 */
/*
 * cppcheck does not read system or kernel headers. These are the macros from
 * them that it cannot parse around.
 */
#define __init
#define __exit
#define __percpu
#define __rcu
#define __user

#define list_for_each_entry(pos, head, member) \
	for (pos = list_first(head); pos; pos = list_next(pos))
#define list_for_each_entry_safe(pos, next, head, member) \
	list_for_each_entry(pos, head, member)
