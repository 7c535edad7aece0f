// SPDX-License-Identifier: GPL-2.0
// A library for subject. With LTO, its DWARF has definitions inside a namespace.

namespace outer {

template <typename T> struct Box {
	__attribute__((always_inline)) static void open(void (*callback)())
	{
		callback();
		asm volatile("");
	}
};

__attribute__((noipa)) void visit(void (*callback)())
{
	Box<int>::open(callback);
}

} // namespace outer

extern "C" void enter(void (*callback)())
{
	outer::visit(callback);
	asm volatile("");
}
