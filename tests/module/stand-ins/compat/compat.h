/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces the module's header, which needs trial compilation. kernel.h has the answers. */
