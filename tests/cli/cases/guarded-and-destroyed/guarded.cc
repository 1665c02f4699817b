#include <cstdlib>
// Link-time optimization leaves a function's static, and its guard, with global binding.
int runs asm("_ZZ5countvE4runs");
long guard asm("_ZGVZ5countvE4runs");
__attribute__((constructor)) static void start() {
  if (!guard++ && runs++) std::abort();
}
