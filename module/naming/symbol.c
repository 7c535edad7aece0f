// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/rculist.h>
#include <linux/string.h>

#include "compat/compat.h"
#include "compat/rcu.h"
#include "naming/frame.h"
#include "naming/symbol.h"

bool lm_symbol_find(struct lm_symbol *symbol, unsigned long address)
{
	char *plus, *bracket;

	/*
	 * This prints "name+0x10/0x80 [module]". If it fails it prints the address, which
	 * must not reach the user.
	 */
	sprint_symbol(symbol->name, address);
	plus = strchr(symbol->name, '+');
	if (!plus || sscanf(plus, "+%x/%x", &symbol->offset, &symbol->size) != 2) {
		memset(symbol, 0, sizeof(*symbol));
		return false;
	}
	*plus = '\0';
	bracket = strchr(plus + 1, '[');
	if (bracket)
		*strchrnul(bracket, ']') = '\0';
	strscpy(symbol->module, bracket ? bracket + 1 : "", sizeof(symbol->module));
	return true;
}

void lm_symbol_find_caller(struct lm_symbol *symbol, unsigned long address)
{
	bool found = lm_symbol_find(symbol, address - 1);

	/* A tracer's trampoline is returned to, though nothing before it has called anything. */
	if (!found || symbol->offset + 1 == symbol->size) {
		if (lm_symbol_find(symbol, address) && lm_frame_kind(symbol->name) == LM_FRAME_HOOK)
			return;
		found = lm_symbol_find(symbol, address - 1);
	}
	symbol->offset += found;
}

/*
 * Finds the head of the kernel's list of modules, which is not exported. lockmon is on
 * that list, and the head is the only entry that is not inside a module. The caller holds
 * the RCU read lock.
 */
static struct list_head *module_list(struct lm_symbol *scratch)
{
	static struct list_head *head;
	struct list_head *entry;

	if (READ_ONCE(head))
		return head;
	for (entry = rcu_dereference(list_next_rcu(&THIS_MODULE->list));
	     entry != &THIS_MODULE->list; entry = rcu_dereference(list_next_rcu(entry)))
		if (lm_symbol_find(scratch, (unsigned long)entry) && !scratch->module[0])
			WRITE_ONCE(head, entry);
	return head;
}

static void describe(struct lm_symbol *symbol, const struct module *module,
		     const struct mod_kallsyms *table, const Elf_Sym *entry, unsigned long address)
{
	strscpy(symbol->name, table->strtab + entry->st_name, sizeof(symbol->name));
	strscpy(symbol->module, module->name, sizeof(symbol->module));
	symbol->offset = address - entry->st_value;
	symbol->size = entry->st_size;
}

/* The caller holds the RCU read lock. Returns the entry, or NULL. */
static const Elf_Sym *find_in_module(struct lm_symbol *symbol, struct module *module,
				     unsigned long address)
{
	const struct mod_kallsyms *table = rcu_dereference(module->kallsyms);
	const Elf_Sym *each;

	for (each = table->symtab; each < table->symtab + table->num_symtab; each++) {
		if (address - each->st_value < each->st_size) {
			describe(symbol, module, table, each, address);
			return each;
		}
	}
	return NULL;
}

/* The caller holds the RCU read lock. Returns the next entry called @name after @entry, or NULL. */
static const Elf_Sym *next_called(struct module *module, const Elf_Sym *entry, const char *name)
{
	const struct mod_kallsyms *table = rcu_dereference(module->kallsyms);

	for (entry = entry ? entry + 1 : table->symtab; entry < table->symtab + table->num_symtab; entry++)
		if (entry->st_size && !strcmp(table->strtab + entry->st_name, name))
			return entry;
	return NULL;
}

bool lm_symbol_save(struct lm_saved_symbol *saved, struct module *module, unsigned long address)
{
	const Elf_Sym *entry, *each = NULL;

	rcu_read_lock();
	entry = find_in_module(&saved->symbol, module, address);
	saved->namesakes = 0;
	while (entry && (each = next_called(module, each, saved->symbol.name)) && each != entry)
		saved->namesakes++;
	rcu_read_unlock();
	return entry;
}

struct lockmon_range lm_symbol_restore(const struct lm_saved_symbol *saved, struct module *module)
{
	struct lockmon_range range = {};
	unsigned int skip = saved->namesakes;
	const Elf_Sym *entry = NULL;

	if (strcmp(module->name, saved->symbol.module))
		return range;

	rcu_read_lock();
	while ((entry = next_called(module, entry, saved->symbol.name)) && skip--)
		;
	if (entry)
		range = (struct lockmon_range){ entry->st_value, entry->st_value + entry->st_size };
	rcu_read_unlock();
	return range;
}

/*
 * For a module, the kernel's look-up ignores the sizes of symbols. It may answer with an
 * empty variable at the same address, such as the class key that mutex_init() defines. So
 * search the module's own table instead.
 */
bool lm_symbol_find_variable(struct lm_symbol *symbol, unsigned long address)
{
	struct list_head *modules;
	struct module *module;
	bool found = lm_symbol_find(symbol, address);

	if (!found || !symbol->module[0])
		return found;
	found = false;
	lm_modules_read_lock();
	modules = module_list(symbol);
	if (modules)
		list_for_each_entry_rcu(module, modules, list)
			if (module->state != MODULE_STATE_UNFORMED && within_module(address,
										    module))
				found = find_in_module(symbol, module, address);
	lm_modules_read_unlock();
	return found;
}

bool lm_symbol_is_one_of(const char *name, const char *const *functions)
{
	for (; *functions; functions++) {
		size_t length = str_has_prefix(name, *functions);

		if (length && (!name[length] || name[length] == '.'))
			return true;
	}
	return false;
}
