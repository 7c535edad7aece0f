// SPDX-License-Identifier: GPL-2.0
// A library for subject. With LTO, gcc gives the loop two blocks that overlap.

namespace outer {

template <typename T> struct Box {
	T callback;

	__attribute__((always_inline)) void open()
	{
		callback();
		asm volatile("");
	}
};

__attribute__((noipa)) void visit(void (*callback)(), int times)
{
	for (int i = 0; i < times; i++) {
		Box<void (*)()> box{callback};

		box.open();
	}
}

} // namespace outer

extern "C" void enter(void (*callback)())
{
	outer::visit(callback, 1);
	asm volatile("");
}
