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
