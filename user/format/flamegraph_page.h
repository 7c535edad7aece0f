/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a flame graph that never change. */
#ifndef LOCKMON_FORMAT_FLAMEGRAPH_PAGE_H
#define LOCKMON_FORMAT_FLAMEGRAPH_PAGE_H

/* In pixels. The script is built with the same values. */
#define GRAPH_MARGIN	10
#define GRAPH_WIDTH	1180
#define LABEL_MIN_WIDTH	24

/* A <style> element, and a <script> element that must follow the frames. */
extern const char flamegraph_style[];
extern const char flamegraph_script[];

#endif
