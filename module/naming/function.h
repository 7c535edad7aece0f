/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the functions that probe/naming/function.h lists. Process context, at load. */
#ifndef LM_NAMING_FUNCTION_H
#define LM_NAMING_FUNCTION_H

#include "probe/naming/function.h"

void lm_functions_init(void);

#endif /* LM_NAMING_FUNCTION_H */
