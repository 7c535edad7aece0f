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
#define __stringify(x) #x

#define FOR_EACH(pos, ...) for (pos = first(__VA_ARGS__); pos; pos = next(pos))
#define list_for_each_entry FOR_EACH
#define list_for_each_entry_safe FOR_EACH
#define hlist_for_each_entry FOR_EACH
#define hlist_for_each_entry_rcu_notrace FOR_EACH
#define for_each_set_bit FOR_EACH
#define for_each_cpu FOR_EACH
#define for_each_online_node(node) FOR_EACH(node, online)
#define for_each_possible_cpu(cpu) FOR_EACH(cpu, possible)
#define hash_for_each_possible(table, pos, ...) FOR_EACH(pos, table, __VA_ARGS__)
#define idr_for_each_entry(idr, pos, id) FOR_EACH(pos, idr, &(id))

/* A usual kernel's options, so that most of the module is checked. */
#define CONFIG_64BIT 1
#define CONFIG_SMP 1
#define CONFIG_NET 1
#define CONFIG_TRACEPOINTS 1
#define CONFIG_KALLSYMS 1
#define CONFIG_STACKTRACE 1
#define CONFIG_KRETPROBES 1
#define CONFIG_X86_64 1
#define CONFIG_UNWINDER_ORC 1
#define CONFIG_CGROUPS 1
