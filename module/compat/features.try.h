/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each FEATURE line becomes "#define LM_HAVE_name 1" in features.tried.h, if the target's
 * headers have what it mentions. Include compat.h to get them. This file has no code, so
 * it suits any context.
 */
#ifndef LM_COMPAT_FEATURES_H
#define LM_COMPAT_FEATURES_H

#ifdef LM_TRIAL
#include <linux/kprobes.h>
#include <linux/list_lru.h>
#include <linux/mmzone.h>
#include <linux/rtmutex.h>
#include <trace/events/lock.h>

#define FEATURE(name, expression) _Static_assert(sizeof(typeof(expression) *), #name)
#endif

FEATURE(CONTENTION_TRACEPOINTS, check_trace_callback_type_contention_begin);
FEATURE(RELEASE_TRACEPOINT, check_trace_callback_type_contended_release);
FEATURE(RT_MUTEX_BASE, ((struct rt_mutex_base *)0)->owner);
FEATURE(MUTEX_FIRST_WAITER, ((struct mutex *)0)->first_waiter);
FEATURE(OBJPOOL, ((struct objpool_head *)0)->cpu_slots);
FEATURE(LRUVEC_LOCK, ((struct lruvec *)0)->lru_lock);
FEATURE(LIST_LRU_ONE_LOCK, ((struct list_lru_one *)0)->lock);

#endif /* LM_COMPAT_FEATURES_H */
