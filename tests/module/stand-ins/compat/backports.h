/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces the module's header. kernel.h has the newest names. */
