/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Probes record addresses and ids, which mean nothing once their module or cgroup is gone. So this
 * has every capture name its waits first, and has filters follow modules that are loaded again.
 *
 * Process context: a module's notifier, and a worker. They take each capture's mutexes in turn.
 */
#ifndef LM_CAPTURE_EXPIRY_H
#define LM_CAPTURE_EXPIRY_H

int lm_expiry_init(void);

/* Call this once all captures have been stopped. It waits until it has let go of them. */
void lm_expiry_exit(void);

#endif /* LM_CAPTURE_EXPIRY_H */
