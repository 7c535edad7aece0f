/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Looks up the kernel's symbols, whatever kptr_restrict says. Process context. The caller
 * needs no lock, and supplies the struct lm_symbol, which is too large for the stack.
 */
#ifndef LM_NAMING_SYMBOL_H
#define LM_NAMING_SYMBOL_H

#include <linux/kallsyms.h>
#include <linux/module.h>

#include "uapi/lockmon.h"

struct module;

struct lm_symbol {
	char name[KSYM_SYMBOL_LEN];
	char module[MODULE_NAME_LEN];	/* empty for the kernel itself */
	u32 offset;
	u32 size;
};

/* Returns false, and clears @symbol, if @address is not inside any symbol. */
bool lm_symbol_find(struct lm_symbol *symbol, unsigned long address);
/* The same for a return address, which may be just past the end of its function. */
void lm_symbol_find_caller(struct lm_symbol *symbol, unsigned long address);

/* The same for a variable, on a kernel with CONFIG_KALLSYMS_ALL. */
bool lm_symbol_find_variable(struct lm_symbol *symbol, unsigned long address);

/* A module's variable, by name. @namesakes is how many before it in the module have that name. */
struct lm_saved_symbol {
	struct lm_symbol symbol;
	unsigned int namesakes;
};

/* Returns false if @module, which is still loaded, has no variable at @address. */
bool lm_symbol_save(struct lm_saved_symbol *saved, struct module *module, unsigned long address);

/* Returns where that variable is in @module, or an empty range. */
struct lockmon_range lm_symbol_restore(const struct lm_saved_symbol *saved, struct module *module);

#define LM_FUNCTIONS(...) ((const char *const []){ __VA_ARGS__, NULL })

/* Whether @name is one of LM_FUNCTIONS(), or a piece or clone of one, such as function.cold. */
bool lm_symbol_is_one_of(const char *name, const char *const *functions);

#endif /* LM_NAMING_SYMBOL_H */
