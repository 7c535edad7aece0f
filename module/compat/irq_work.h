/* SPDX-License-Identifier: GPL-2.0 */
/* An irq_work that runs in the interrupt itself, even under PREEMPT_RT. Any context; no locks. */
#ifndef LM_COMPAT_IRQ_WORK_H
#define LM_COMPAT_IRQ_WORK_H

#include <linux/irq_work.h>

static inline void lm_init_hard_irq_work(struct irq_work *work, void (*function)(struct irq_work *work))
{
#ifdef IRQ_WORK_INIT_HARD
	*work = IRQ_WORK_INIT_HARD(function);
#else
	init_irq_work(work, function);
#endif
}

#endif /* LM_COMPAT_IRQ_WORK_H */
