// SPDX-License-Identifier: GPL-2.0
// allocate ROUNDS: short-lived threads take blocks so big that each is a mapping,
// and so contend on mmap_lock.
// allocate order ORDER: sends ORDER to the fixture from several calls deep.
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <future>
#include <malloc.h>
#include <unistd.h>
#include <vector>

namespace shop {

constexpr size_t block_size = 256 << 10;

struct Basket {
	char *block;

	__attribute__((always_inline)) void fill()
	{
		block = new char[block_size];
		for (size_t i = 0; i < block_size; i += block_size / 8)
			block[i] = 1;
		asm volatile("" :: "r"(block) : "memory");
	}

	__attribute__((always_inline)) bool send(int fd, const char *order)
	{
		return write(fd, order, strlen(order)) > 0;
	}
};

__attribute__((noipa)) void serve_customer(int items)
{
	for (int i = 0; i < items; i++) {
		Basket basket;

		basket.fill();
		delete[] basket.block;
	}
}

__attribute__((noipa)) int place_order(const char *order)
{
	return !Basket().send(open("/proc/lockfix", O_WRONLY), order);
}

} // namespace shop

int main(int argc, char **argv)
{
	if (argc == 3)
		return shop::place_order(argv[2]) ? 3 : 0;
	if (argc != 2)
		return 2;
	// Fix the threshold, or glibc raises it until malloc stops calling mmap.
	mallopt(M_MMAP_THRESHOLD, shop::block_size / 2);
	for (int round = atoi(argv[1]); round > 0; round--) {
		std::vector<std::future<void>> customers;

		for (int i = 0; i < 6; i++)
			customers.push_back(std::async(std::launch::async, shop::serve_customer, 20));
	}
	return 0;
}
